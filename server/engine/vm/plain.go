package vm

import (
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	lib "modernc.org/libquickjs"

	"plughost/domain/jsonquote"
)

const (
	// maxPlainDepth is past any real document. It also ends a cycle, which the engine then reports.
	maxPlainDepth = 64
	// plainShare is the part of the heap's limit that the text may take, since it is made outside the heap.
	plainShare = 4
)

// plainWriter is JSON.stringify for plain data, many times faster than the engine's. It runs no
// script and changes nothing, so wherever a method returns false the engine can start afresh: at a
// getter, a proxy, a toJSON, a BigInt, a key that may be an index, or an array with holes.
type plainWriter struct {
	vm    *VM
	text  []byte
	limit int
	// plainPrototypes are the last found to lend no toJSON, for objects and for arrays.
	plainPrototypes [2]uintptr
}

// appendPlain adds the JSON of value to text, if it is plain data.
func (v *VM) appendPlain(text []byte, value Value) ([]byte, bool) {
	w := plainWriter{vm: v, text: text, limit: int(v.heapLimit / plainShare)}
	plain := w.value(value, 0)
	return w.text, plain
}

func (w *plainWriter) value(value Value, depth int) bool {
	switch value.Ftag {
	case lib.EJS_TAG_NULL, lib.EJS_TAG_UNDEFINED:
		w.text = append(w.text, "null"...)
	case lib.EJS_TAG_BOOL:
		w.text = strconv.AppendBool(w.text, Number(value) != 0)
	case lib.EJS_TAG_INT:
		w.text = strconv.AppendInt(w.text, int64(int32(value.Fu.Fuint641)), 10)
	case lib.EJS_TAG_FLOAT64:
		w.number(Number(value))
	case lib.EJS_TAG_STRING:
		return w.string(addressOf(value))
	case lib.EJS_TAG_STRING_ROPE:
		return w.rope(value)
	case lib.EJS_TAG_OBJECT:
		return depth < maxPlainDepth && w.container(at[lib.TJSObject](addressOf(value)), depth+1)
	default:
		return false
	}
	return len(w.text) <= w.limit
}

func (w *plainWriter) number(n float64) {
	switch {
	case math.IsNaN(n) || math.IsInf(n, 0):
		w.text = append(w.text, "null"...)
	case n == 0: // and not "-0"
		w.text = append(w.text, '0')
	default:
		w.text = jsontext.AppendFloat(w.text, n, 64)
	}
}

func (w *plainWriter) string(address uintptr) bool {
	narrow, wide := characters(address)
	if len(w.text)+len(narrow)+len(wide) > w.limit {
		return false
	}
	w.text = append(w.text, '"')
	if wide == nil {
		w.text = jsonquote.AppendLatin1(w.text, narrow)
	} else {
		w.text = jsonquote.AppendUTF16(w.text, wide)
	}
	w.text = append(w.text, '"')
	return true
}

// rope writes a string that is still in the pieces that it was joined from.
func (w *plainWriter) rope(value Value) bool {
	flat, err := w.vm.check(lib.XJS_ToString(w.vm.tls, w.vm.context, value))
	defer w.vm.Free(flat)
	return err == nil && w.string(addressOf(flat))
}

func (w *plainWriter) container(object *lib.TJSObject, depth int) bool {
	if !isOrdinary(object) {
		return false
	}
	known, write := &w.plainPrototypes[0], (*plainWriter).object
	if object.Fclass_id == lib.EJS_CLASS_ARRAY {
		known, write = &w.plainPrototypes[1], (*plainWriter).array
	}
	if prototype := prototypeOf(object); prototype != *known {
		for next := prototype; next != 0; next = prototypeOf(at[lib.TJSObject](next)) {
			if !isOrdinary(at[lib.TJSObject](next)) {
				return false
			}
		}
		*known = prototype
	}
	return write(w, object, depth) && len(w.text) <= w.limit
}

// isOrdinary reports whether object is a mere object or array, with no toJSON of its own.
func isOrdinary(object *lib.TJSObject) bool {
	if object.Fclass_id != lib.EJS_CLASS_OBJECT && object.Fclass_id != lib.EJS_CLASS_ARRAY {
		return false
	}
	keys, _ := ownProperties(object)
	for _, key := range keys {
		if key.Fatom == lib.EJS_ATOM_toJSON {
			return false
		}
	}
	return true
}

func (w *plainWriter) array(array *lib.TJSObject, depth int) bool {
	items, dense := elements(array)
	if !dense {
		return false
	}
	w.text = append(w.text, '[')
	for i, item := range items {
		if i > 0 {
			w.text = append(w.text, ',')
		}
		if !w.value(item, depth) {
			return false
		}
	}
	w.text = append(w.text, ']')
	return true
}

func (w *plainWriter) object(object *lib.TJSObject, depth int) bool {
	w.text = append(w.text, '{')
	empty := len(w.text)
	keys, values := ownProperties(object)
	for i, key := range keys {
		if key.Fatom == lib.MJS_ATOM_NULL || flagsOf(key)&lib.MJS_PROP_ENUMERABLE == 0 {
			continue
		}
		if key.Fatom&lib.MJS_ATOM_TAG_INT != 0 || flagsOf(key)&lib.MJS_PROP_TMASK != lib.MJS_PROP_NORMAL {
			return false
		}
		name := w.vm.atomString(key.Fatom)
		if name == 0 || values[i].Ftag == lib.EJS_TAG_UNDEFINED {
			continue
		}
		if len(w.text) > empty {
			w.text = append(w.text, ',')
		}
		first := len(w.text) + len(`"`)
		// An index past 2^31 is kept as a string, yet is still listed before the other keys.
		if !w.string(name) || '1' <= w.text[first] && w.text[first] <= '4' {
			return false
		}
		w.text = append(w.text, ':')
		if !w.value(values[i], depth) {
			return false
		}
	}
	w.text = append(w.text, '}')
	return true
}
