package sse

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

// standardEvents is the HTML standard's algorithm, less the events whose data is empty.
func standardEvents(stream string) (events []string, lastID string) {
	lines := strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.TrimPrefix(stream, "\ufeff")), "\n")
	var name, data, id string
	for _, line := range lines[:len(lines)-1] {
		field, value, _ := strings.Cut(line, ":")
		switch value = strings.TrimPrefix(value, " "); {
		case line == "":
			if len(data) > 1 {
				events = append(events, cmp.Or(name, "message")+" "+data[:len(data)-1])
			}
			name, data, lastID = "", "", id
		case field == "event":
			name = value
		case field == "data":
			data += value + "\n"
		case field == "id" && !strings.Contains(value, "\x00"):
			id = value
		}
	}
	return events, lastID
}

func FuzzEventsFollowTheStandard(f *testing.F) {
	for _, seed := range []string{
		"\ufeffid: 1\nretry: 10\ndata:\n\n: comment\nevent: endpoint\ndata: a\ndata:  b\n\nid: 2\ndata: cut",
		"data: a\r\n\r\nid\r\ndata\r\ndata\r\n\r\n", "data: a\r\rdata: b\r\n\r", "data: a\n\ufeffdata: b\n\n", "event: a\nevent:\ndata: b\nid: \x00\n\n",
	} {
		f.Add(seed, uint8(4))
	}
	f.Fuzz(func(t *testing.T, stream string, small uint8) {
		stream = stream[:min(len(stream), maxField)]
		var got []string
		var at Position
		for event := range Events(iotest.OneByteReader(strings.NewReader(stream)), maxField, &at) {
			got = append(got, event.Name+" "+string(event.Data))
		}
		if want, lastID := standardEvents(stream); !slices.Equal(got, want) || at.LastID != lastID {
			t.Fatalf("got %q up to %q, want %q up to %q", got, at.LastID, want, lastID)
		}
		for event := range Events(strings.NewReader(stream), int(small), new(Position)) {
			if len(event.Data) > EndSize || len(event.Tail) > 2*EndSize || (event.Tail == nil && len(event.Data) > int(small)) {
				t.Fatalf("under a limit of %d it kept %q and %q", small, event.Data, event.Tail)
			}
		}
	})
}
