package plugin

import "context"

// RequestIDKey is the key of a context's *string that names the HTTP request which it serves.
type RequestIDKey struct{}

// RequestID returns the id of the request that ctx serves, or "".
func RequestID(ctx context.Context) string {
	if id, served := ctx.Value(RequestIDKey{}).(*string); served {
		return *id
	}
	return ""
}

// ErrInternal stands for a failure whose cause has been logged under ctx, and says how to find that line.
func ErrInternal(ctx context.Context) *Error {
	if id := RequestID(ctx); id != "" {
		return Errorf(CodeInternal, "plughost failed. Its log has the cause, under the request id %s.", id)
	}
	return Errorf(CodeInternal, "plughost failed. Its log has the cause.")
}
