// Package edge holds what every HTTP handler shares: the Host and Origin checks, authentication,
// and the one shape of bodies and errors.
package edge

import (
	"context"
	"errors"
	"log/slog"
	"net/http"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// Failure is the body of every error.
type Failure struct {
	OK           bool `json:"ok"`
	plugin.Error `json:",embed"`
	Interaction  *interaction.Card `json:"interaction,omitzero"`
}

var statuses = map[plugin.Code]int{
	plugin.CodeInvalidRequest:     http.StatusBadRequest,
	plugin.CodeAttachmentInvalid:  http.StatusBadRequest,
	plugin.CodeDirInvalid:         http.StatusBadRequest,
	plugin.CodeManifestInvalid:    http.StatusBadRequest,
	plugin.CodePackageInvalid:     http.StatusBadRequest,
	plugin.CodeUnauthorized:       http.StatusUnauthorized,
	plugin.CodePermissionDenied:   http.StatusForbidden,
	plugin.CodeSomeoneElses:       http.StatusForbidden,
	plugin.CodeDisabledInPlan:     http.StatusForbidden,
	plugin.CodeDisabledInWorkdir:  http.StatusForbidden,
	plugin.CodeToolDenied:         http.StatusForbidden,
	plugin.CodeManualPathNotFound: http.StatusNotFound,
	plugin.CodeManualUnavailable:  http.StatusInternalServerError,
	plugin.CodeNotAvailable:       http.StatusServiceUnavailable,
	plugin.CodeToolTimeout:        http.StatusGatewayTimeout,
	plugin.CodePluginCrashed:      http.StatusBadGateway,
	plugin.CodeServerError:        http.StatusBadGateway,
	plugin.CodeLoadFailed:         http.StatusBadGateway,
	plugin.CodeInvalidArgument:    http.StatusBadRequest,
	plugin.CodeNotFound:           http.StatusNotFound,
	plugin.CodeGhostNotFound:      http.StatusNotFound,
	plugin.CodeToolNotFound:       http.StatusNotFound,
	plugin.CodeMethodNotAllowed:   http.StatusMethodNotAllowed,
	plugin.CodeTooLarge:           http.StatusRequestEntityTooLarge,
	plugin.CodeRateLimited:        http.StatusTooManyRequests,
	plugin.CodeInternal:           http.StatusInternalServerError,
	plugin.CodeUnsupported:        http.StatusNotImplemented,
	plugin.CodeGhostCrashed:       http.StatusBadGateway,
	plugin.CodeNetwork:            http.StatusBadGateway,
	plugin.CodeIntegrity:          http.StatusBadGateway,
	plugin.CodeMarketInvalid:      http.StatusBadGateway,
	plugin.CodeStorageFull:        http.StatusInsufficientStorage,
	plugin.CodeStorageReadOnly:    http.StatusInsufficientStorage,
	plugin.CodeTimeout:            http.StatusGatewayTimeout,
}

// Status is the HTTP status of a failure. Every code without an entry is a conflict with the present state.
func (f *Failure) Status() int {
	if f.FromPlugin {
		return http.StatusUnprocessableEntity
	}
	if status, listed := statuses[f.Code]; listed {
		return status
	}
	return http.StatusConflict
}

// Describe turns any error into a body. One without a code is logged here, and says only that it is internal.
func Describe(ctx context.Context, log *slog.Logger, err error) *Failure {
	if fault := plugin.DiskFault(err); fault != nil {
		log.ErrorContext(ctx, "the disk refused a write", "error", err)
		return &Failure{Error: *fault}
	}
	if coded, ok := errors.AsType[*plugin.Error](err); ok {
		return &Failure{Error: *coded}
	}
	if stale, ok := errors.AsType[*interaction.StaleError](err); ok {
		return &Failure{Error: plugin.Error{Code: plugin.CodeStaleRevision, Message: stale.Error()}, Interaction: &stale.Card}
	}
	if errors.Is(err, context.Canceled) {
		return &Failure{Error: plugin.Error{Code: plugin.CodeCancelled, Message: "The request was withdrawn."}}
	}
	log.ErrorContext(ctx, "a request failed", "error", err)
	return &Failure{Error: *plugin.ErrInternal(ctx)}
}

// Fail answers with an error.
func (e *Edge) Fail(w http.ResponseWriter, err error) {
	failure := Describe(contextOf(w), e.Log, err)
	if failure.Status() == http.StatusUnauthorized && w.Header().Get("WWW-Authenticate") == "" {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	e.JSON(w, failure.Status(), failure)
}
