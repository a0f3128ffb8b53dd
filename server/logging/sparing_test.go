package logging

import (
	"log/slog"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestSparingCountsWhatItDropped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var out strings.Builder
		log := Sparing(slog.New(slog.NewTextHandler(&out, nil)))
		for range sparingBurst + 90 {
			log.Warn("refused")
		}
		time.Sleep(sparingGap + time.Millisecond)
		log.With("derived", true).Warn("refused")
		if text := out.String(); strings.Count(text, "\n") != sparingBurst+1 || !strings.HasSuffix(text, " suppressed=90\n") {
			t.Fatal(text)
		}
	})
}
