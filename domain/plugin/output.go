package plugin

import (
	"sync"

	"golang.org/x/time/rate"
)

const (
	// outputBurst lets a plugin explain one failure at any sensible length.
	outputBurst = 500
	// outputRate, in lines a second, keeps a plugin that logs in a loop from filling a disk.
	outputRate = 50
)

// OutputLimiter bounds what one process logs.
type OutputLimiter struct {
	lines *rate.Limiter

	mu       sync.Mutex
	dropping bool
}

// NewOutputLimiter returns a limiter with its whole burst in hand.
func NewOutputLimiter() *OutputLimiter {
	return &OutputLimiter{lines: rate.NewLimiter(outputRate, outputBurst)}
}

// Allow reports whether one more line may be logged, and tells the host when a flood begins.
func (l *OutputLimiter) Allow(host Host) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.lines.Allow() {
		if !l.dropping {
			host.Log("warn", "the plugin logs too much: lines are being dropped")
		}
		l.dropping = true
		return false
	}
	// One notice covers a flood, though lines keep trickling through it.
	l.dropping = l.dropping && l.lines.Tokens() < outputBurst/2
	return true
}
