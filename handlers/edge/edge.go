package edge

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"plughost/domain/consent"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// Edge decides which requests get in.
type Edge struct {
	Authority *permission.Authority
	// Clients knows the MCP clients that signed in by OAuth.
	Clients *consent.Service
	// Embedders are the other origins whose pages may use the card's routes.
	Embedders *permission.Origins
	// PublicURL is the address under which the host is reached.
	PublicURL *url.URL
	Log       *slog.Logger
	// AuthLog is rationed, since a stranger can write to it. OnRefused hears of every refusal.
	AuthLog   *slog.Logger
	OnRefused func()
}

// CheckHost refuses a name that is not the host's own: a web page can point any name of its own at loopback.
func (e *Edge) CheckHost(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !e.knownHost(r) && !isProbe(r) {
			e.Fail(w, plugin.Errorf(plugin.CodePermissionDenied,
				"The Host %.100q is not this host's. To serve it under that name, set --public-url.", r.Host))
			return
		}
		next.ServeHTTP(w, r)
	})
}

// CheckOrigin refuses a request that a page of another origin makes, unless AdmitClientPages or AdmitEmbedders let it in.
func (e *Edge) CheckOrigin(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		for _, origin := range r.Header["Origin"] {
			if !FromEmbedder(r) && !fromClientPage(r) && !e.isOwnOrigin(r, origin) {
				e.Fail(w, errForeignOrigin(origin))
				return
			}
		}
		next.ServeHTTP(w, r)
	})
}

func (e *Edge) isOwnOrigin(r *http.Request, origin string) bool {
	scheme := "http://"
	if r.TLS != nil {
		scheme = "https://"
	}
	return origin == e.PublicURL.Scheme+"://"+e.PublicURL.Host || origin == scheme+r.Host
}

func (e *Edge) knownHost(r *http.Request) bool {
	if r.Host == e.PublicURL.Host {
		return true
	}
	// Any port will do: a tunnel or a container's mapping changes it.
	name := hostname(r.Host)
	if plugin.IsLoopback(name) || name == e.PublicURL.Hostname() {
		return true
	}
	local, _ := r.Context().Value(http.LocalAddrContextKey).(net.Addr)
	return local != nil && name == hostname(local.String())
}

func hostname(hostPort string) string { return strings.ToLower((&url.URL{Host: hostPort}).Hostname()) }

// RequirePrivate refuses a request whose body may have crossed a network in the clear.
func (e *Edge) RequirePrivate(r *http.Request) error {
	local := plugin.IsLoopback(hostname(r.RemoteAddr))
	behindTLS := e.PublicURL.Scheme == "https" && hostname(r.Host) == e.PublicURL.Hostname() &&
		(r.Header.Get("X-Forwarded-Proto") == "https" || (local && r.Header.Get("X-Forwarded-Proto") == ""))
	if r.TLS != nil || behindTLS || (local && plugin.IsLoopback(hostname(r.Host))) {
		return nil
	}
	return plugin.Errorf(plugin.CodePermissionDenied, "Secrets are accepted only over loopback or HTTPS.")
}

func bearer(r *http.Request) string {
	scheme, value, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(value)
}

// Authenticate returns the request's bearer token if it has one of the roles.
func (e *Edge) Authenticate(r *http.Request, roles ...permission.Role) (*permission.Token, error) {
	value := bearer(r)
	token, err := e.Authority.Authenticate(value)
	if err != nil {
		reason := "unknown token"
		if value == "" {
			reason = "no bearer token"
		}
		e.Refused(r, reason)
		return nil, err
	}
	if !slices.Contains(roles, token.Role) {
		return nil, plugin.Errorf(plugin.CodePermissionDenied, "A token with the role %s may not do this.", token.Role)
	}
	if _, err := e.Embedder(r, token.User); err != nil {
		return nil, err
	}
	return token, nil
}

// SignInLink returns a link that signs one browser in. The code is in the fragment, which no server or log sees.
func (e *Edge) SignInLink(ctx context.Context, user plugin.UserID, role permission.Role) (string, permission.SignInCode, error) {
	page := "/"
	if role == permission.Card {
		// It is meant for the element. The console would spend it on a token that shows no page.
		page = cardScript
	}
	code, value, err := e.Authority.NewSignInCode(ctx, user, role)
	return e.PublicURL.String() + page + "#signin=" + value, code, err
}
