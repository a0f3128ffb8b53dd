package logging

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"
)

const (
	// A stranger can cause sparingBurst lines at once, which is enough to debug a client, and then one in each sparingGap.
	sparingBurst = 10
	sparingGap   = 6 * time.Second
)

// Sparing returns a logger for lines that anyone who reaches the port can cause. It drops those past a rate,
// and the next that it writes counts them as "suppressed".
func Sparing(log *slog.Logger) *slog.Logger {
	return slog.New(sparing{log.Handler(), rate.NewLimiter(rate.Every(sparingGap), sparingBurst), new(atomic.Int64)})
}

type sparing struct {
	slog.Handler
	limit      *rate.Limiter
	suppressed *atomic.Int64
}

func (h sparing) Handle(ctx context.Context, record slog.Record) error {
	if !h.limit.Allow() {
		h.suppressed.Add(1)
		return nil
	}
	if count := h.suppressed.Swap(0); count > 0 {
		record = record.Clone()
		record.AddAttrs(slog.Int64("suppressed", count))
	}
	return h.Handler.Handle(ctx, record)
}

func (h sparing) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.Handler = h.Handler.WithAttrs(attrs)
	return h
}

func (h sparing) WithGroup(name string) slog.Handler {
	h.Handler = h.Handler.WithGroup(name)
	return h
}
