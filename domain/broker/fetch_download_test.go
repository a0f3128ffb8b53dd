package broker

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestADownloadIsScreenedAcrossItsReadsForWhatItsOwnFetchSent(t *testing.T) {
	h := new(host)
	for _, key := range []string{"the-first-key", "the-other-key"} {
		// The longest spelling: every character escaped, in JSON within JSON.
		var echo strings.Builder
		for _, c := range key {
			fmt.Fprintf(&echo, `\\u%04x`, c)
		}
		e := exchange{host: h, sent: []string{key}}
		for body, refused := range map[string]bool{echo.String(): true, echo.String()[1:20]: false} {
			_, err := io.ReadAll(&screen{ctx: t.Context(), body: iotest.OneByteReader(strings.NewReader(body)), credentials: e.redactor()})
			if (err != nil) != refused {
				t.Errorf("%s ended with %v", body, err)
			}
		}
	}
}
