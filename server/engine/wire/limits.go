package wire

// The worker turns these limits into errors that the script can handle, so the host treats a frame
// past them as a violation.
const (
	// MaxLabel is far above any real call id, tool name or path.
	MaxLabel = 1024
	// MaxPayload bounds a result or a request: room for the largest fetched text, 50 MiB.
	MaxPayload = 64 << 20
	// MaxText bounds a log line or an error message: room for a stack trace, or a page of advice.
	MaxText = 8 << 10
	// MaxBytecode bounds a compiled script: four times the largest real one. A larger one is parsed at each start.
	MaxBytecode = 512 << 10
	// MaxRequests bounds unanswered requests. Only a runaway loop gets near it.
	MaxRequests = 1024
	// MaxRequestBytes bounds what unanswered requests pin in the host's memory.
	MaxRequestBytes = 2 * MaxPayload
)

// BufferSize is the size of each end's read buffer: one read takes a whole batch of small frames.
const BufferSize = 64 << 10

// RequestBudget counts unanswered requests. Each end keeps one, and the host's frees a request
// first, so it never runs out before a sound worker's does.
type RequestBudget struct{ count, bytes int }

// Take reserves room for a request of size bytes, if there is any.
func (b *RequestBudget) Take(size int) bool {
	if b.count == MaxRequests || b.bytes+size > MaxRequestBytes {
		return false
	}
	b.count++
	b.bytes += size
	return true
}

// Release undoes one Take.
func (b *RequestBudget) Release(size int) {
	b.count--
	b.bytes -= size
}
