// Package vm is one QuickJS realm, with what the Go API of modernc.org/quickjs leaves out: file
// names in stack traces, unhandled rejections, notice of failed allocations, and calls without
// reflection. All use of the engine's C-style API is here.
//
// A VM belongs to one goroutine and lasts as long as its process, so nothing here closes it.
package vm

import (
	"errors"
	"reflect"
	"time"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
	"modernc.org/quickjs"
	"modernc.org/quickjs/intl"
)

// VM is a JavaScript realm without any I/O.
type VM struct {
	tls              *libc.TLS
	runtime, context uintptr
	// scratch is engine memory for one out-parameter, followed by the arguments of Call.
	scratch uintptr
	// callbacks keeps alive the closures that the engine knows only by address.
	callbacks []any
	// plainText is the buffer of Stringify.
	plainText []byte
	builder   builder

	heapLimit  lib.Tsize_t
	deadline   time.Time
	overdue    bool
	exhausted  bool
	rejections []rejection
}

// New returns a realm that may allocate heap bytes. It reads the local time zone from the file
// system, which a confined process could not do later.
func New(heap int64) (*VM, error) {
	inner, err := quickjs.NewVM()
	if err != nil {
		return nil, err
	}
	if err := intl.Register(inner); err != nil {
		return nil, err
	}
	if _, err := inner.Eval("new Date().getTimezoneOffset()", quickjs.EvalGlobal); err != nil {
		return nil, err
	}
	inner.SetMemoryLimit(uintptr(heap))

	// Intl needs the library's own VM, and the library has no accessor for that VM's handles.
	fields := reflect.ValueOf(inner).Elem()
	v := &VM{
		tls:       (*libc.TLS)(fields.FieldByName("runtime").Elem().FieldByName("tls").UnsafePointer()),
		context:   uintptr(fields.FieldByName("cContext").Uint()),
		heapLimit: lib.Tsize_t(heap),
	}
	v.runtime = lib.XJS_GetRuntime(v.tls, v.context)
	if v.scratch = libc.Xcalloc(v.tls, 1+maxArguments, libc.Tsize_t(valueSize)); v.scratch == 0 {
		return nil, errors.New("out of memory")
	}
	v.builder.vm, v.builder.stage = v, v.copyIn(make([]byte, stagedText))
	v.watchAllocations()
	v.watchDeadline()
	v.watchRejections()
	return v, nil
}

// Run evaluates a classic script.
func (v *VM) Run(file string, script []byte) error {
	return v.discard(v.eval(file, script, 0))
}

// Check parses a classic script and runs nothing.
func (v *VM) Check(file string, script []byte) error {
	return v.discard(v.eval(file, script, lib.MJS_EVAL_FLAG_COMPILE_ONLY))
}

// Evaluate returns the value of a script, run in strict mode.
func (v *VM) Evaluate(file string, script []byte) (Value, error) {
	return v.check(v.eval(file, script, lib.MJS_EVAL_FLAG_STRICT))
}

func (v *VM) eval(file string, script []byte, flags int32) Value {
	name := v.copyIn([]byte(file))
	defer libc.Xfree(v.tls, name)
	source := v.copyIn(script)
	defer libc.Xfree(v.tls, source)
	return lib.XJS_Eval(v.tls, v.context, source, lib.Tsize_t(len(script)), name, flags)
}

// RunJobs runs promise reactions until none is left or the VM is halted.
func (v *VM) RunJobs() error {
	for !v.Halted() {
		switch status := lib.XJS_ExecutePendingJob(v.tls, v.runtime, v.scratch); {
		case status == 0:
			return nil
		case status < 0:
			return v.takeException()
		}
	}
	return nil
}

// copyIn returns a NUL-terminated copy of data in engine memory, outside the script's heap limit.
func (v *VM) copyIn(data []byte) uintptr {
	address := libc.Xmalloc(v.tls, libc.Tsize_t(len(data)+1))
	if address == 0 {
		panic("out of memory")
	}
	memory := libc.GoBytes(address, len(data)+1)
	memory[copy(memory, data)] = 0
	return address
}

// at views engine memory, which Go's collector neither moves nor frees.
func at[T any](address uintptr) *T {
	return (*T)(unsafe.Add(nil, address))
}

// callback returns fn as the engine's kind of function pointer: a Go func value, read as a number.
func callback[F any](v *VM, fn F) uintptr {
	v.callbacks = append(v.callbacks, fn)
	return *(*uintptr)(unsafe.Pointer(&fn))
}

// function is the reverse of callback.
func function[F any](address uintptr) F {
	return *(*F)(unsafe.Pointer(&address))
}
