package engine

import (
	"bufio"
	"io"
	"slices"
	"sync"

	"golang.org/x/time/rate"

	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

const (
	// logBurst lets a script explain one failure at any sensible length.
	logBurst = 500
	// logRate, in lines a second, keeps a script that logs in a loop from filling a disk.
	logRate = 50
)

var logLevels = []string{"debug", "info", "warn", "error"}

// logLimiter passes on a worker's log lines.
type logLimiter struct {
	lines *rate.Limiter

	mu       sync.Mutex
	dropping bool
}

func newLogLimiter() *logLimiter { return &logLimiter{lines: rate.NewLimiter(logRate, logBurst)} }

func (l *logLimiter) record(host plugin.Host, level string, text []byte) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.lines.Allow() {
		if !l.dropping {
			host.Log("warn", "the plugin logs too much: lines are being dropped")
		}
		l.dropping = true
		return
	}
	// One notice covers a flood, though lines keep trickling through it.
	l.dropping = l.dropping && l.lines.Tokens() < logBurst/2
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
