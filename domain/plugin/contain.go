package plugin

import (
	"fmt"
	"log/slog"
	"runtime"
	"runtime/debug"
)

// Contain runs what handles a plugin's or a server's bytes. If that panics, it logs the stack and
// returns why the plugin must end, so that a bug which one plugin can reach does not end the host.
func Contain(work func()) (fault *ExitError) {
	defer func() {
		value := recover()
		if value == nil {
			return
		}
		// Only the runtime's own words are sure to hold no credential.
		cause := fmt.Sprintf("%T", value)
		if err, ok := value.(runtime.Error); ok {
			cause = err.Error()
		}
		slog.Error("contained a panic", "cause", cause, "stack", string(debug.Stack()))
		fault = &ExitError{Reason: "plughost met a bug of its own, and the host's log has the details"}
	}()
	work()
	return nil
}

// Contained is Contain for work that can fail by itself, and leave the plugin running.
func Contained[T any](work func() (T, error)) (result T, err error) {
	if fault := Contain(func() { result, err = work() }); fault != nil {
		err = Errorf(CodeInternal, "It failed: %s.", fault.Reason)
	}
	return result, err
}
