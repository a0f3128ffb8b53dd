package vm

import (
	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// Loader finds the ES modules that others import.
type Loader interface {
	// Locate returns the file that a specifier in the file from stands for.
	Locate(from, specifier string) (string, error)
	Source(file string) []byte
}

// Import starts an ES module, and returns the promise of its namespace.
func (v *VM) Import(file string, loader Loader) (Value, error) {
	v.setLoader(loader)
	specifier := v.copyIn([]byte("./" + file))
	defer libc.Xfree(v.tls, specifier)
	noBase := specifier + uintptr(len("./"+file))
	return v.check(lib.XJS_LoadModule(v.tls, v.context, noBase, specifier))
}

// CheckModule parses an ES module, and neither runs it nor looks for what it imports.
func (v *VM) CheckModule(file string, source []byte) error {
	v.setLoader(emptyModules{})
	_, err := v.check(v.compileModule(file, source)) // the realm keeps it
	return err
}

// Rejection returns why a promise was rejected, or nil if it has not been.
func (v *VM) Rejection(promise Value) error {
	if lib.XJS_PromiseState(v.tls, v.context, promise) != lib.EJS_PROMISE_REJECTED {
		return nil
	}
	reason := lib.XJS_PromiseResult(v.tls, v.context, promise)
	defer v.Free(reason)
	return v.describe(reason)
}

// Compile returns the value of a script. It is for use within a Func, whose caller gets the exception.
func (v *VM) Compile(file string, script []byte) (Value, error) {
	value := v.eval(file, script, 0)
	if threw(value) {
		return Undefined, errPending
	}
	return value, nil
}

func (v *VM) compileModule(file string, source []byte) Value {
	return v.eval(file, source, lib.MJS_EVAL_TYPE_MODULE|lib.MJS_EVAL_FLAG_COMPILE_ONLY)
}

func (v *VM) setLoader(loader Loader) {
	locate := func(tls *libc.TLS, context, from, specifier, _ uintptr) uintptr {
		file, err := loader.Locate(libc.GoString(from), libc.GoString(specifier))
		if err != nil {
			v.throw(err)
			return 0
		}
		name := v.copyIn([]byte(file))
		defer libc.Xfree(tls, name)
		return lib.Xjs_strdup(tls, context, name)
	}
	load := func(_ *libc.TLS, _, name, _ uintptr) uintptr {
		file := libc.GoString(name)
		module := v.compileModule(file, loader.Source(file))
		if threw(module) {
			return 0
		}
		defer v.Free(module) // the realm has a reference of its own
		return uintptr(module.Fu.Fuint641)
	}
	lib.XJS_SetModuleLoaderFunc(v.tls, v.runtime, callback(v, locate), callback(v, load), 0)
}

type emptyModules struct{}

func (emptyModules) Locate(string, string) (string, error) { return "", nil }

func (emptyModules) Source(string) []byte { return nil }
