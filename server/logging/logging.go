// Package logging makes the host's structured log.
package logging

import (
	"context"
	"fmt"
	"io"
	"log/slog"

	"plughost/domain/plugin"
)

// Options is how the log is written.
type Options struct {
	Format, Level string
}

// New returns a logger that adds the request id of a line's context.
func New(out io.Writer, options Options) (*slog.Logger, error) {
	var level slog.Level
	if level.UnmarshalText([]byte(options.Level)) != nil {
		return nil, fmt.Errorf("--log-level is debug, info, warn or error, not %q", options.Level)
	}
	switch threshold := (&slog.HandlerOptions{Level: level}); options.Format {
	case "text":
		return slog.New(withRequestID{slog.NewTextHandler(out, threshold)}), nil
	case "json":
		return slog.New(withRequestID{slog.NewJSONHandler(out, threshold)}), nil
	}
	return nil, fmt.Errorf("--log-format is text or json, not %q", options.Format)
}

type withRequestID struct{ slog.Handler }

func (h withRequestID) Handle(ctx context.Context, record slog.Record) error {
	if id := plugin.RequestID(ctx); id != "" {
		record = record.Clone()
		record.AddAttrs(slog.String("request_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h withRequestID) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withRequestID{h.Handler.WithAttrs(attrs)}
}

func (h withRequestID) WithGroup(name string) slog.Handler {
	return withRequestID{h.Handler.WithGroup(name)}
}
