package vm

import (
	"errors"
	"slices"
	"strings"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// maxRejections bounds the rejections kept for one report; more would only repeat them.
const maxRejections = 256

// errPending stands for an exception that is still in the engine, on its way to the script.
var errPending = errors.New("exception pending")

// Exception is something that a script threw.
type Exception struct {
	// Text is the value as a string, such as "TypeError: not a function".
	Text string
	// Stack has one line for each frame, innermost first. It is empty unless the value was an Error.
	Stack string
}

func (e *Exception) Error() string { return e.Text }

// Overflow reports whether the engine threw this because the stack was full.
func (e *Exception) Overflow() bool { return e.Text == "InternalError: stack overflow" }

// Place returns the innermost "file:line:column" of the stack that lies in file, or "".
func (e *Exception) Place(file string) string {
	for line := range strings.Lines(e.Stack) {
		if _, position, found := strings.Cut(line, file+":"); found {
			return file + ":" + strings.TrimRight(position, ")\n")
		}
	}
	return ""
}

type rejection struct{ promise, reason Value }

// TakeRejections returns why promises were rejected that have no handler by now, and forgets them.
func (v *VM) TakeRejections() []*Exception {
	taken := v.rejections
	v.rejections = nil
	var reasons []*Exception
	for _, r := range taken {
		reasons = append(reasons, v.describe(r.reason))
		v.Free(r.promise)
		v.Free(r.reason)
	}
	return reasons
}

func (v *VM) watchRejections() {
	track := func(_ *libc.TLS, _ uintptr, promise, reason Value, handled int32, _ uintptr) {
		if handled == 0 {
			if len(v.rejections) < maxRejections {
				v.rejections = append(v.rejections, rejection{v.Keep(promise), v.Keep(reason)})
			}
		} else if i := slices.IndexFunc(v.rejections, func(r rejection) bool { return r.promise == promise }); i >= 0 {
			v.Free(v.rejections[i].promise)
			v.Free(v.rejections[i].reason)
			v.rejections = slices.Delete(v.rejections, i, i+1)
		}
	}
	lib.XJS_SetHostPromiseRejectionTracker(v.tls, v.runtime, callback(v, track), 0)
}

// check turns the engine's mark for "threw" into an *Exception.
func (v *VM) check(result Value) (Value, error) {
	if threw(result) {
		return Undefined, v.takeException()
	}
	return result, nil
}

func (v *VM) discard(result Value) error {
	result, err := v.check(result)
	v.Free(result)
	return err
}

func (v *VM) takeException() *Exception {
	thrown := lib.XJS_GetException(v.tls, v.context)
	defer v.Free(thrown)
	return v.describe(thrown)
}

func (v *VM) describe(thrown Value) *Exception {
	exception := &Exception{Text: v.String(thrown)}
	if lib.XJS_IsError(v.tls, v.context, thrown) != 0 {
		stack, _ := v.Property(thrown, "stack") // a getter that throws leaves Undefined
		defer v.Free(stack)
		exception.Stack = v.String(stack)
	}
	return exception
}

// throw hands err to the script as a TypeError.
func (v *VM) throw(err error) Value {
	if errors.Is(err, errPending) {
		return Value{Ftag: lib.EJS_TAG_EXCEPTION}
	}
	format := v.copyIn([]byte(strings.ReplaceAll(err.Error(), "%", "%%")))
	defer libc.Xfree(v.tls, format)
	return lib.XJS_ThrowTypeError(v.tls, v.context, format, 0)
}

func threw(result Value) bool { return result.Ftag == lib.EJS_TAG_EXCEPTION }
