package rest

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/go-chi/chi/v5"

	"plughost/domain/format"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

const (
	// maxBody is far above any management request; uploads have their own limit.
	maxBody = 256 << 10
	// maxAnonymousBody holds a sign-in. It is small because no token answers for it.
	maxAnonymousBody = 4 << 10
)

// acceptedRequest is what enforceContract has established.
type acceptedRequest struct {
	token     *permission.Token
	body      []byte
	admission edge.Admission
	// shared is set when an administrator acts for the team.
	shared bool
}

type acceptedKey struct{}

func accepted(r *http.Request) *acceptedRequest {
	return r.Context().Value(acceptedKey{}).(*acceptedRequest)
}

// enforceContract holds a request to what openapi.yaml says of its operation: the roles, whether it is
// for administrators, the transport for a secret, and the body's schema. No handler repeats these checks.
func (a *API) enforceContract(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request := &acceptedRequest{}
		defer func() { request.admission.Leave() }()
		if err := a.accept(w, r, request); err != nil {
			a.Fail(w, err)
			return
		}
		ctx := context.WithValue(r.Context(), acceptedKey{}, request)
		if request.token != nil {
			ctx = plugin.WithActor(ctx, request.token.ID)
		}
		next.ServeHTTP(w, r.WithContext(ctx))
	})
}

func (a *API) accept(w http.ResponseWriter, r *http.Request, request *acceptedRequest) error {
	contract, err := a.contract()
	if err != nil {
		return err
	}
	pattern := chi.RouteContext(r.Context()).RoutePattern()
	path := contract.Paths.Value(pattern)
	if path == nil || path.GetOperation(r.Method) == nil {
		return fmt.Errorf("the contract lacks %s %s", r.Method, pattern)
	}
	operation := path.GetOperation(r.Method)

	security := contract.Security
	if operation.Security != nil {
		security = *operation.Security
	}
	if len(security) > 0 {
		var roles []permission.Role
		for _, role := range security[0]["token"] {
			roles = append(roles, permission.Role(role))
		}
		if request.token, err = a.Authenticate(r, roles...); err != nil {
			return err
		}
		if err := a.acceptShared(r, operation, request); err != nil {
			return err
		}
		if request.admission, err = edge.Admit(r, request.token, permission.Management, format.MaxArchiveBytes); err != nil {
			return err
		}
	}
	if operation.Extensions["x-admin"] == true {
		if err := a.Authority.RequireAdmin(request.token.User); err != nil {
			return err
		}
	}
	if kind, limited := operation.Extensions["x-serves-card"].(string); limited && (request.token.Role == permission.Card || edge.FromEmbedder(r)) {
		if err := a.requireWaitingCard(request.token.User, kind); err != nil {
			return err
		}
	}
	if operation.Extensions["x-carries-secret"] == true {
		if err := a.RequirePrivate(r); err != nil {
			return err
		}
	}
	if operation.RequestBody != nil {
		if asJSON := operation.RequestBody.Value.Content["application/json"]; asJSON != nil {
			limit := int64(maxBody)
			if request.token == nil {
				limit = maxAnonymousBody
			}
			request.body, err = readValid(w, r, limit, asJSON.Schema.Value, operation.RequestBody.Value.Required)
		}
	}
	return err
}

// requireWaitingCard keeps a card token, or another origin, from using, at any other time, a route that one kind of card needs.
func (a *API) requireWaitingCard(user plugin.UserID, kind string) error {
	for _, card := range a.Board.Pending(user).Interactions {
		if string(card.Kind) == kind && !card.Terminal {
			return nil
		}
	}
	return plugin.Errorf(plugin.CodePermissionDenied, "An embedded card may do this only while a card of the kind %s waits.", kind)
}

// readValid reads the body as JSON whatever its label, since `curl -d` calls everything a form.
func readValid(w http.ResponseWriter, r *http.Request, limit int64, schema *openapi3.Schema, required bool) ([]byte, error) {
	buffer, err := edge.ReadText(w, r, limit)
	if err != nil {
		return nil, err
	}
	body := bytes.TrimSpace(buffer.Bytes())
	if len(body) == 0 && !required {
		return nil, nil
	}
	var value any
	if err := edge.Decode(body, &value); err != nil {
		return nil, err
	}
	err = schema.VisitJSON(value, openapi3.VisitAsRequest())
	if fault, ok := errors.AsType[*openapi3.SchemaError](err); ok {
		// Only the reason: the library's full message quotes the value, which may be a secret.
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "%s: %s.", strings.Join(append([]string{"body"}, fault.JSONPointer()...), "."), fault.Reason)
	}
	return body, err
}
