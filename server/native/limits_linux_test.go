package native

import (
	"strconv"
	"strings"
	"testing"
)

func TestAProgramCannotRaiseItsLimitsOnTasksAndFiles(t *testing.T) {
	w := newWorld(t)
	for name, most := range map[string]int64{"Max file size": 16 << 30, "Max processes": 1 << 22} {
		fields := strings.Fields(strings.TrimPrefix(w.shell(`grep "^`+name+`" /proc/$$/limits`), name))
		if hard, err := strconv.ParseInt(fields[1], 10, 64); err != nil || hard > most || fields[0] != fields[1] {
			t.Errorf("%s is %v", name, fields)
		}
	}
	wantText(t, w.shell(`truncate -s 15G $TMPDIR/fits && echo fits; (truncate -s 17G $TMPDIR/past; test -s $TMPDIR/past || echo refused) 2>/dev/null`), "fits\nrefused")
}
