package logging

import (
	"log"
	"log/slog"
	"strings"
)

// ForHTTP returns an http.Server's ErrorLog. Every port scan fails a handshake, so those lines are rationed,
// and apart from the rest: they must not crowd out a panic.
func ForHTTP(logger *slog.Logger) *log.Logger {
	return log.New(httpErrors{logger, Sparing(logger)}, "", 0)
}

type httpErrors struct{ all, handshakes *slog.Logger }

func (h httpErrors) Write(line []byte) (int, error) {
	text, logger := strings.TrimSpace(string(line)), h.all
	if strings.HasPrefix(text, "http: TLS handshake error") {
		logger = h.handshakes
	}
	logger.Warn(text)
	return len(line), nil
}
