package engine

import (
	"bufio"
	"io"
	"slices"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

var logLevels = []string{"debug", "info", "warn", "error"}

// logLimiter passes on a worker's log lines.
type logLimiter struct{ *plugin.OutputLimiter }

func newLogLimiter() *logLimiter { return &logLimiter{plugin.NewOutputLimiter()} }

func (l *logLimiter) record(host plugin.Host, level string, text []byte) {
	if !l.Allow(host) {
		return
	}
	if !slices.Contains(logLevels, level) {
		level = "info"
	}
	host.Log(level, printable(text))
}

// relay logs the lines of a stream until it ends. It keeps only the start of a long line.
func (l *logLimiter) relay(host plugin.Host, level string, stream io.Reader) {
	lines := bufio.NewReaderSize(stream, wire.MaxText)
	for continued := false; ; {
		line, unfinished, err := lines.ReadLine()
		if err != nil {
			return
		}
		if !continued && len(line) > 0 {
			l.record(host, level, line)
		}
		continued = unfinished
	}
}
