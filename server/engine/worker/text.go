package worker

import (
	"bytes"
	"errors"

	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/transform"

	"plughost/server/engine/vm"
)

// maxExpansion is the most UTF-8 that one byte of any encoding becomes: U+FFFD takes three.
const maxExpansion = 3

var replacement = []byte("\uFFFD")

func (w *worker) encode(args []vm.Value) (vm.Value, error) {
	return w.vm.NewBuffer([]byte(w.vm.String(args[0]))), nil
}

func (w *worker) encodingName(args []vm.Value) (vm.Value, error) {
	encoding, err := htmlindex.Get(w.vm.String(args[0]))
	if err != nil {
		return vm.Undefined, nil
	}
	name, err := htmlindex.Name(encoding)
	if err != nil {
		return vm.Undefined, err
	}
	return w.vm.NewString(name), nil
}

// decode returns the text, the number of bytes that went into it, and whether they were valid.
// Unless they are the last, it leaves the bytes of an unfinished character.
func (w *worker) decode(args []vm.Value) (vm.Value, error) {
	encoding, err := htmlindex.Get(w.vm.String(args[0]))
	if err != nil {
		return vm.Undefined, err
	}
	encoded, err := w.vm.Buffer(args[1])
	if err != nil {
		return vm.Undefined, err
	}
	text, last := make([]byte, maxExpansion*(len(encoded)+1)), vm.Number(args[2]) == 1
	written, used, err := encoding.NewDecoder().Transform(text, encoded, last)
	if err != nil && !errors.Is(err, transform.ErrShortSrc) {
		return vm.Undefined, err
	}
	decoded, err := w.vm.NewText(text[:written])
	if err != nil {
		return vm.Undefined, err
	}
	// Decoders mark bad input with U+FFFD, so it is good if it spelled out each of those itself.
	marks := bytes.Count(text[:written], replacement)
	spelled, _ := encoding.NewEncoder().Bytes(replacement) // empty if the encoding has no such character
	valid := marks == 0 || len(spelled) > 0 && marks <= bytes.Count(encoded[:used], spelled)
	return w.vm.NewArray(decoded, vm.NewNumber(float64(used)), vm.NewBool(valid)), nil
}
