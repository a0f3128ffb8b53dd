package logging

import (
	"context"
	"log/slog"
)

// ForLibraries returns the logger for code that uses slog's default. The OAuth library warns there of every request that it
// refuses, which a stranger can cause, so all but errors are rationed.
func ForLibraries(log *slog.Logger) *slog.Logger {
	return slog.New(errorsInFull{log.Handler(), Sparing(log).Handler()})
}

type errorsInFull struct {
	slog.Handler
	others slog.Handler
}

func (h errorsInFull) Handle(ctx context.Context, record slog.Record) error {
	if record.Level < slog.LevelError {
		return h.others.Handle(ctx, record)
	}
	return h.Handler.Handle(ctx, record)
}
