package vm

import (
	"errors"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// ErrTooLarge is a conversion that ran out of memory. All that it had allocated is free again, so
// it leaves the VM exhausted only if the heap was nearly full before.
var ErrTooLarge = errors.New("out of memory: it does not fit in the plugin's heap")

// keptText is the most that a buffer keeps between calls, so one large payload costs nothing later.
const keptText = 1 << 20

// ParseJSON is JSON.parse for use within a Func, without making a string of text first.
func (v *VM) ParseJSON(text []byte) (Value, error) {
	wasExhausted := v.exhausted
	defer v.holdReserve()()
	if value, built := v.builder.build(text); built {
		return value, nil
	} else if v.exhausted != wasExhausted {
		return Undefined, v.conversionError(wasExhausted)
	}
	address := v.copyIn(text)
	defer libc.Xfree(v.tls, address)
	noName := address + uintptr(len(text))
	parsed := lib.XJS_ParseJSON(v.tls, v.context, address, lib.Tsize_t(len(text)), noName)
	if threw(parsed) {
		return Undefined, v.conversionError(wasExhausted)
	}
	return parsed, nil
}

// Stringify is JSON.stringify for use within a Func. It lends use the text, which is "null" for a
// value that JSON leaves out.
func (v *VM) Stringify(value Value, use func(text []byte)) error {
	wasExhausted := v.exhausted
	plain, isPlain := v.appendPlain(v.plainText[:0], value)
	if cap(plain) <= keptText {
		v.plainText = plain
	}
	if isPlain {
		use(plain)
		return nil
	}
	text := lib.XJS_JSONStringify(v.tls, v.context, value, Undefined, Undefined)
	defer v.Free(text)
	if text.Ftag == lib.EJS_TAG_UNDEFINED {
		use([]byte("null"))
	} else if threw(text) || !v.viewString(text, use) {
		return v.conversionError(wasExhausted)
	}
	return nil
}

func (v *VM) conversionError(wasExhausted bool) error {
	if wasExhausted || !v.exhausted {
		return errPending
	}
	v.Free(lib.XJS_GetException(v.tls, v.context))
	v.exhausted = !v.hasRoom()
	return ErrTooLarge
}
