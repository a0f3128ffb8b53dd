package vm

import (
	"bytes"
	"errors"
	"io"
	"math"
	"strconv"

	"github.com/go-json-experiment/json/jsontext"
	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

const (
	// builtShare is the part of the heap's limit up to which a text is built here. The engine's parser is
	// thriftier with a long string that is not ASCII.
	builtShare = 12
	// stagedText is the room in engine memory for a key or a short string on its way in.
	stagedText = 256
)

var duplicatesAllowed = jsontext.AllowDuplicateNames(true)

// builder is JSON.parse with Go's tokeniser in place of the engine's, which is slow with numbers and keys.
// Its methods return false, having freed what they made, for a text that the engine must judge: one
// that is malformed, very deep or has a lone surrogate. They also do when the heap is full.
type builder struct {
	vm       *VM
	source   bytes.Buffer
	tokens   jsontext.Decoder
	unquoted []byte
	stage    uintptr
}

func (b *builder) build(text []byte) (Value, bool) {
	if lib.Tsize_t(len(text)) > b.vm.heapLimit/builtShare {
		return Undefined, false
	}
	b.source = *bytes.NewBuffer(text)
	b.tokens.Reset(&b.source, duplicatesAllowed)
	defer b.release()
	value, built := b.value(0)
	if _, err := b.tokens.ReadToken(); built && !errors.Is(err, io.EOF) {
		b.vm.Free(value)
		return Undefined, false
	}
	return value, built
}

func (b *builder) release() {
	b.source = bytes.Buffer{}
	b.tokens.Reset(&b.source)
	if cap(b.unquoted) > keptText {
		b.unquoted = nil
	}
}

func (b *builder) value(depth int) (Value, bool) {
	kind := b.tokens.PeekKind()
	if kind == '{' || kind == '[' {
		return b.container(kind, depth+1)
	}
	raw, err := b.tokens.ReadValue()
	switch {
	case err != nil:
		return Undefined, false
	case kind == '"':
		address, length := b.stageString(raw)
		defer b.unstage(address)
		value := lib.XJS_NewStringLen(b.vm.tls, b.vm.context, address, length)
		return value, !threw(value)
	case kind == '0':
		n, _ := strconv.ParseFloat(string(raw), 64) // past the range it is infinite, as in JavaScript
		if whole := int32(n); math.Float64bits(float64(whole)) == math.Float64bits(n) {
			return Value{Fu: lib.TJSValueUnion{Fuint641: uint64(uint32(whole))}, Ftag: lib.EJS_TAG_INT}, true
		}
		return NewNumber(n), true
	case kind == 'n':
		return Value{Ftag: lib.EJS_TAG_NULL}, true
	default:
		return NewBool(kind == 't'), true
	}
}

func (b *builder) container(kind jsontext.Kind, depth int) (Value, bool) {
	if _, err := b.tokens.ReadToken(); err != nil || depth > maxPlainDepth {
		return Undefined, false
	}
	create, end := lib.XJS_NewObject, jsontext.Kind('}')
	if kind == '[' {
		create, end = lib.XJS_NewArray, ']'
	}
	container := create(b.vm.tls, b.vm.context)
	built := !threw(container)
	for index := lib.TJSAtom(0); built && b.tokens.PeekKind() != end; index++ {
		if kind == '[' {
			built = b.define(container, index|lib.MJS_ATOM_TAG_INT, depth)
		} else {
			built = b.member(container, depth)
		}
	}
	if _, err := b.tokens.ReadToken(); err != nil || !built {
		b.vm.Free(container)
		return Undefined, false
	}
	return container, true
}

func (b *builder) member(object Value, depth int) bool {
	name, err := b.tokens.ReadValue()
	if err != nil {
		return false
	}
	address, length := b.stageString(name)
	key := lib.XJS_NewAtomLen(b.vm.tls, b.vm.context, address, length)
	b.unstage(address)
	defer lib.XJS_FreeAtom(b.vm.tls, b.vm.context, key)
	return key != lib.MJS_ATOM_NULL && b.define(object, key, depth)
}

// define gives the next value to a container. Unlike an assignment it runs no setter, nor __proto__'s.
func (b *builder) define(container Value, key lib.TJSAtom, depth int) bool {
	value, built := b.value(depth)
	return built && lib.XJS_DefinePropertyValue(b.vm.tls, b.vm.context, container, key, value, lib.MJS_PROP_C_W_E) >= 0
}

// stageString puts the UTF-8 of a JSON string in engine memory, until unstage.
func (b *builder) stageString(quoted []byte) (address uintptr, length lib.Tsize_t) {
	text := quoted[1 : len(quoted)-1]
	if bytes.IndexByte(text, '\\') >= 0 {
		b.unquoted, _ = jsontext.AppendUnquote(b.unquoted[:0], quoted) // the tokeniser has checked it
		text = b.unquoted
	}
	if len(text) >= stagedText {
		return b.vm.copyIn(text), lib.Tsize_t(len(text))
	}
	stage := at[[stagedText]byte](b.stage)
	stage[copy(stage[:], text)] = 0
	return b.stage, lib.Tsize_t(len(text))
}

func (b *builder) unstage(address uintptr) {
	if address != b.stage {
		libc.Xfree(b.vm.tls, address)
	}
}
