package edge

import (
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
)

// BenchmarkTrace is what a request id adds to every call.
func BenchmarkTrace(b *testing.B) {
	handler := (&Edge{Log: slog.New(slog.DiscardHandler)}).Trace(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	w, r := httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, "/v1/calls", nil)
	b.ReportAllocs()
	for b.Loop() {
		handler.ServeHTTP(w, r)
	}
}
