package vm

import (
	"math"
	"unsafe"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// Value is a counted reference to a JavaScript value. Whoever gets one from a method owns it, and
// must Free it or pass it to something that takes it over.
type Value = lib.TJSValue

const (
	valueSize = unsafe.Sizeof(Value{})
	// maxArguments is as many as the worker passes to any function.
	maxArguments = 3
)

// Undefined needs no Free.
var Undefined = Value{Ftag: lib.EJS_TAG_UNDEFINED}

// Func is a Go function that scripts can call. It borrows args, which hold at least as many values
// as it was bound with, and its result is taken over. An error is thrown.
type Func func(args []Value) (Value, error)

// Keep returns another reference to value.
func (v *VM) Keep(value Value) Value { return lib.XDupValue(v.tls, v.context, value) }

// Free gives up a reference.
func (v *VM) Free(value Value) { lib.XFreeValue(v.tls, v.context, value) }

// Call calls fn, and takes over args. It must not be used from within a Func.
func (v *VM) Call(fn Value, args ...Value) (Value, error) {
	argv := v.scratch + valueSize
	copy(at[[maxArguments]Value](argv)[:len(args)], args)
	defer func() {
		for _, arg := range args {
			v.Free(arg)
		}
	}()
	for _, arg := range args {
		if threw(arg) {
			return v.check(arg)
		}
	}
	return v.check(lib.XJS_Call(v.tls, v.context, fn, Undefined, int32(len(args)), argv))
}

// NewObject returns {}.
func (v *VM) NewObject() Value { return lib.XJS_NewObject(v.tls, v.context) }

// Bind makes fn, which takes arity arguments, a method of object.
func (v *VM) Bind(object Value, name string, arity int, fn Func) {
	native := func(_ *libc.TLS, _ uintptr, _ Value, _ int32, argv uintptr) Value {
		// The engine pads the arguments with undefined up to the arity.
		var args []Value
		if arity > 0 {
			args = unsafe.Slice(at[Value](argv), arity)
		}
		result, err := fn(args)
		if err != nil {
			return v.throw(err)
		}
		return result
	}
	key := v.copyIn([]byte(name))
	defer libc.Xfree(v.tls, key)
	method := lib.XJS_NewCFunction2(v.tls, v.context, callback(v, native), key, int32(arity), lib.EJS_CFUNC_generic, 0)
	lib.XJS_SetPropertyStr(v.tls, v.context, object, key, method)
}

// Property returns object[name].
func (v *VM) Property(object Value, name string) (Value, error) {
	key := v.copyIn([]byte(name))
	defer libc.Xfree(v.tls, key)
	return v.check(lib.XJS_GetPropertyStr(v.tls, v.context, object, key))
}

// NewNumber returns n. It needs no Free.
func NewNumber(n float64) Value {
	return Value{Fu: lib.TJSValueUnion{Fuint641: math.Float64bits(n)}, Ftag: lib.EJS_TAG_FLOAT64}
}

// Number returns a number or a boolean as a float, and NaN for anything else.
func Number(value Value) float64 {
	switch value.Ftag {
	case lib.EJS_TAG_INT, lib.EJS_TAG_BOOL:
		return float64(int32(value.Fu.Fuint641))
	case lib.EJS_TAG_FLOAT64:
		return math.Float64frombits(value.Fu.Fuint641)
	default:
		return math.NaN()
	}
}

// NewString returns text as a string.
func (v *VM) NewString(text string) Value {
	address := v.copyIn(unsafe.Slice(unsafe.StringData(text), len(text)))
	defer libc.Xfree(v.tls, address)
	return lib.XJS_NewStringLen(v.tls, v.context, address, lib.Tsize_t(len(text)))
}

// String converts value as a template literal would. It gives "" for undefined and when that throws.
func (v *VM) String(value Value) (text string) {
	if value.Ftag != lib.EJS_TAG_UNDEFINED && !v.viewString(value, func(b []byte) { text = string(b) }) {
		v.Free(lib.XJS_GetException(v.tls, v.context))
	}
	return text
}

// viewString lends use the UTF-8 of value, in which a lone surrogate is three invalid bytes.
// If it returns false, an exception is pending.
func (v *VM) viewString(value Value, use func([]byte)) bool {
	address := lib.XJS_ToCStringLen2(v.tls, v.context, v.scratch, value, 0)
	if address == 0 {
		return false
	}
	defer lib.XJS_FreeCString(v.tls, v.context, address)
	use(libc.GoBytes(address, int(*at[lib.Tsize_t](v.scratch))))
	return true
}

// NewBuffer returns an ArrayBuffer with a copy of data.
func (v *VM) NewBuffer(data []byte) Value {
	address := v.copyIn(data)
	defer libc.Xfree(v.tls, address)
	return lib.XJS_NewArrayBufferCopy(v.tls, v.context, address, lib.Tsize_t(len(data)))
}

// Buffer lends the bytes of an ArrayBuffer until the Func that asks returns.
func (v *VM) Buffer(value Value) ([]byte, error) {
	address := lib.XJS_GetArrayBuffer(v.tls, v.context, v.scratch, value)
	if address == 0 {
		return nil, errPending
	}
	return libc.GoBytes(address, int(*at[lib.Tsize_t](v.scratch))), nil
}

// NewText is NewString for use within a Func, where text may be too large for the heap.
func (v *VM) NewText(text []byte) (Value, error) {
	wasExhausted := v.exhausted
	defer v.holdReserve()()
	value := v.NewString(unsafe.String(unsafe.SliceData(text), len(text)))
	if threw(value) {
		return Undefined, v.conversionError(wasExhausted)
	}
	return value, nil
}

// NewBool returns b. It needs no Free.
func NewBool(b bool) Value {
	return Value{Fu: lib.TJSValueUnion{Fuint641: libc.BoolUint64(b)}, Ftag: lib.EJS_TAG_BOOL}
}

// NewArray returns an array, which takes over items.
func (v *VM) NewArray(items ...Value) Value {
	array := lib.XJS_NewArray(v.tls, v.context)
	for i, item := range items {
		lib.XJS_DefinePropertyValueUint32(v.tls, v.context, array, uint32(i), item, lib.MJS_PROP_C_W_E)
	}
	return array
}
