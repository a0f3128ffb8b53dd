package worker

import (
	"embed"
	"encoding/binary"
	"unicode/utf16"

	"github.com/rivo/uniseg"

	"plughost/server/engine/vm"
)

//go:embed locales/*.gen.json
var dateTables embed.FS

func (w *worker) dateTable(args []vm.Value) (vm.Value, error) {
	table, err := dateTables.ReadFile("locales/" + w.vm.String(args[0]) + ".gen.json")
	if err != nil {
		return vm.Undefined, err
	}
	return w.vm.ParseJSON(table)
}

func (w *worker) segmentEnds(args []vm.Value) (vm.Value, error) {
	text, granularity := w.vm.String(args[0]), w.vm.String(args[1])
	var ends []byte
	for state, end := -1, 0; text != ""; {
		var segment string
		switch granularity {
		case "word":
			segment, text, state = uniseg.FirstWordInString(text, state)
		case "sentence":
			segment, text, state = uniseg.FirstSentenceInString(text, state)
		default:
			segment, text, _, state = uniseg.FirstGraphemeClusterInString(text, state)
		}
		for _, r := range segment {
			end += utf16.RuneLen(r)
		}
		ends = binary.NativeEndian.AppendUint32(ends, uint32(end))
	}
	return w.vm.NewBuffer(ends), nil
}
