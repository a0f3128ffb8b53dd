package engine

import (
	"slices"

	"golang.org/x/time/rate"

	"plughost/domain/plugin"
)

const (
	// logBurst lets a script explain one failure at any sensible length.
	logBurst = 500
	// logRate, in lines a second, keeps a script that logs in a loop from filling a disk.
	logRate = 50
)

var logLevels = []string{"debug", "info", "warn", "error"}

// logLimiter passes on a worker's log lines. Only the reader uses it.
type logLimiter struct {
	lines    *rate.Limiter
	dropping bool
}

func newLogLimiter() *logLimiter { return &logLimiter{lines: rate.NewLimiter(logRate, logBurst)} }

func (l *logLimiter) record(host plugin.Host, level string, text []byte) {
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
