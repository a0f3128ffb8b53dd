package vm

import (
	"bytes"
	"slices"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// Bytecode is Check, and also returns the compiled script if it fits in limit bytes and
// would behave just as its source does.
func (v *VM) Bytecode(file string, script []byte, limit int) ([]byte, error) {
	compiled, err := v.check(v.eval(file, script, lib.MJS_EVAL_FLAG_COMPILE_ONLY))
	defer v.Free(compiled)
	if err != nil || v.Halted() || len(script) > limit || hasTaggedTemplate(compiled) {
		return nil, err
	}
	address := lib.XJS_WriteObject(v.tls, v.context, v.scratch, compiled, lib.MJS_WRITE_OBJ_BYTECODE)
	defer lib.Xjs_free(v.tls, v.context, address)
	size := int(*at[lib.Tsize_t](v.scratch))
	if address == 0 || v.exhausted || size > limit {
		// A heap too small for this copy is no fault of the script's.
		v.Free(lib.XJS_GetException(v.tls, v.context))
		v.exhausted = false
		return nil, nil
	}
	return bytes.Clone(libc.GoBytes(address, size)), nil
}

// hasTaggedTemplate looks for the only constants that are objects. The engine reads them back unfrozen.
func hasTaggedTemplate(constant Value) bool {
	if constant.Ftag != lib.EJS_TAG_FUNCTION_BYTECODE {
		return constant.Ftag == lib.EJS_TAG_OBJECT
	}
	code := at[lib.TJSFunctionBytecode](*(*uintptr)(unsafe.Pointer(&constant.Fu)))
	return slices.ContainsFunc(unsafe.Slice(at[Value](code.Fcpool), code.Fcpool_count), hasTaggedTemplate)
}

// RunBytecode is Run for what Bytecode returned. The engine trusts it blindly.
func (v *VM) RunBytecode(bytecode []byte) error {
	address := v.copyIn(bytecode)
	compiled, err := v.check(lib.XJS_ReadObject(v.tls, v.context, address, lib.Tsize_t(len(bytecode)), lib.MJS_READ_OBJ_BYTECODE))
	libc.Xfree(v.tls, address)
	if err != nil {
		return err
	}
	return v.discard(lib.XJS_EvalFunction(v.tls, v.context, compiled))
}
