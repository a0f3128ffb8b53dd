package vm

import (
	"unsafe"

	lib "modernc.org/libquickjs"
)

// This file reads the engine's objects in place, as its own inline functions do. The translation to
// Go drops the names of bit fields and unions, so they are given here; vm's tests hold them to the engine.

const (
	wideStringBit     = 1 << 31
	fastArrayBit      = 1 << 4
	atomTypeShift     = 30
	propertyFlagShift = 26
)

// arrayPart is the member of an object's union that a fast array uses.
type arrayPart struct {
	_, values uintptr
	count     uint32
}

func addressOf(value Value) uintptr { return uintptr(value.Fu.Fuint641) }

// characters returns a flat string's text, which is either Latin-1 or UTF-16.
func characters(address uintptr) (narrow []byte, wide []uint16) {
	header := at[lib.TJSString](address)
	length, text := header.F__ccgo0&^wideStringBit, address+unsafe.Sizeof(*header)
	if header.F__ccgo0&wideStringBit != 0 {
		return nil, unsafe.Slice(at[uint16](text), length)
	}
	return unsafe.Slice(at[byte](text), length), nil
}

// atomString returns the flat string behind an atom that is not an index, or 0 for a symbol.
func (v *VM) atomString(atom lib.TJSAtom) uintptr {
	table := at[lib.TJSRuntime](v.runtime).Fatom_array
	address := *at[uintptr](table + uintptr(atom)*unsafe.Sizeof(table))
	if at[lib.TJSString](address).F__ccgo4>>atomTypeShift != lib.EJS_ATOM_TYPE_STRING {
		return 0
	}
	return address
}

// ownProperties returns an object's keys and values in the order of their making. A deleted property
// has the null atom, and only a normal property's value is a Value.
func ownProperties(object *lib.TJSObject) ([]lib.TJSShapeProperty, []Value) {
	shape := at[lib.TJSShape](object.Fshape)
	hashTable := uintptr(shape.Fprop_hash_mask+1) * unsafe.Sizeof(shape.Fprop_hash_mask)
	keys := at[lib.TJSShapeProperty](object.Fshape + unsafe.Sizeof(*shape) + hashTable)
	return unsafe.Slice(keys, shape.Fprop_count), unsafe.Slice(at[Value](object.Fprop), shape.Fprop_count)
}

func flagsOf(key lib.TJSShapeProperty) uint32 { return key.F__ccgo0 >> propertyFlagShift }

func prototypeOf(object *lib.TJSObject) uintptr { return at[lib.TJSShape](object.Fshape).Fproto }

// elements returns the items of an array, unless it has holes or items with attributes.
func elements(array *lib.TJSObject) (items []Value, dense bool) {
	part := (*arrayPart)(unsafe.Pointer(&array.Fu))
	_, own := ownProperties(array)
	if length := own[0]; array.F__ccgo16&fastArrayBit == 0 || Number(length) != float64(part.count) {
		return nil, false
	}
	if part.count == 0 {
		return nil, true
	}
	return unsafe.Slice(at[Value](part.values), part.count), true
}
