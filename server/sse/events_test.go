package sse

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestEventsKeepTheirDataOrItsEnds(t *testing.T) {
	const limit = 100_000
	rapid.Check(t, func(t *rapid.T) {
		sizes := rapid.SliceOfN(rapid.SampledFrom([]int{0, 70_000, limit - 2, limit - 1, 3 * limit}), 1, 4).Draw(t, "sizes")
		end := rapid.SampledFrom([]string{"\n", "\r\n", "\r"}).Draw(t, "end")
		var stream strings.Builder
		for i, size := range sizes {
			stream.WriteString(": comment" + end + fmt.Sprint("id: ", i) + end + "data: <" + strings.Repeat("x", size) + ">" + end + end)
		}
		var at Position
		count := 0
		for event := range Events(strings.NewReader(stream.String()+"id: cut\ndata: cut"), limit, &at) {
			whole, data := sizes[count]+2 <= limit, string(event.Data)
			if (whole && (len(data) != sizes[count]+2 || event.Tail != nil)) || data[0] != '<' || (!whole && !strings.HasSuffix(string(event.Tail), ">\n")) {
				t.Fatalf("event %d has %d bytes and the tail %q", count, len(data), event.Tail)
			}
			count++
		}
		if count != len(sizes) || at.LastID != fmt.Sprint(count-1) {
			t.Fatalf("got %d events, up to %q", count, at.LastID)
		}
	})
}
