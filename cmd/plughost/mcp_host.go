package main

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"net/url"
	"sync"
	"time"

	"plughost/cmd/plughost/bridge"
	"plughost/domain/plugin"
	"plughost/handlers/rest"
	"plughost/server/datadir"
)

const (
	// restartGrace lets whoever stopped the host start it again, with their flags, before a bridge does with none.
	restartGrace = 2 * time.Second
	// stopPatience covers a host that lets its running calls finish before it stops.
	stopPatience   = 30 * time.Second
	reachPoll      = 25 * time.Millisecond
	sessionTimeout = time.Second
)

// bridgeHost finds the host for a bridge, and keeps the bridge's session with it.
type bridgeHost struct {
	// remote is set by --url. Otherwise the host is dir's.
	remote  *client
	target  *target
	dir     datadir.Dir
	token   clientToken
	workdir string

	mu    sync.Mutex
	route bridge.Route
}

func newBridgeHost(t *target, token clientToken, workdir string) (host *bridgeHost, err error) {
	host = &bridgeHost{target: t, token: token}
	if t.url != "" {
		// This machine's folders mean nothing there.
		host.remote, err = t.connect()
		return host, err
	}
	host.workdir = workdir
	host.dir, err = datadir.At(t.dataDir)
	return host, err
}

func (h *bridgeHost) IsAt(address string) bool {
	if h.remote != nil {
		return true
	}
	found, err := h.dir.FindHost()
	return err == nil && found == address
}

func (h *bridgeHost) Reach(ctx context.Context, mayStart bool) (bridge.Route, error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for began := time.Now(); ; {
		err := h.reachOnce(ctx)
		_, unanswered := errors.AsType[*url.Error](err)
		waited, stopped := time.Since(began), errors.Is(err, datadir.ErrNotRunning)
		switch {
		case plugin.CodeOf(failureOf(err)) == plugin.CodeUnauthorized:
			return h.route, bridge.ErrTokenRefused
		case !mayStart || h.remote != nil || (!stopped && !unanswered) || waited > stopPatience:
			return h.route, err
		case stopped && (h.route.URL == "" || waited > restartGrace):
			if err := h.target.startHost(ctx, h.dir); err != nil {
				return h.route, err
			}
			continue
		}
		select {
		case <-time.After(reachPoll):
		case <-ctx.Done():
			return h.route, ctx.Err()
		}
	}
}

// failureOf returns the host's own error in err, or nil.
func failureOf(err error) error {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return &refused.failure
	}
	return nil
}

func (h *bridgeHost) reachOnce(ctx context.Context) error {
	agent, err := h.agent(ctx)
	if err != nil {
		return err
	}
	// Sessions outlast a restart, but not their token.
	session := rest.SessionInfo{ID: h.route.Session}
	if session.ID != "" {
		err = agent.do(ctx, http.MethodGet, "/v1/sessions/"+session.ID, nil, nil)
	}
	if session.ID == "" || plugin.CodeOf(failureOf(err)) == plugin.CodeNotFound {
		err = agent.do(ctx, http.MethodPost, "/v1/sessions", map[string]string{"workdir": h.workdir}, &session)
	}
	if err != nil {
		return err
	}
	h.route = bridge.Route{URL: agent.url, Token: agent.token, Session: session.ID}
	if h.remote == nil {
		h.route.PublicURL, _ = h.dir.Read(datadir.PublicURL) // without it, only links to the address are opened
	}
	return nil
}

func (h *bridgeHost) agent(ctx context.Context) (*client, error) {
	if h.remote != nil {
		if h.remote.do(ctx, http.MethodGet, "/v1/tokens", nil, nil) == nil {
			return nil, errors.New("PLUGHOST_TOKEN is an owner's; a model's client gets one from `plughost token create --role agent`")
		}
		return h.remote, nil
	}
	address, err := h.dir.FindHost()
	if err != nil {
		return nil, err
	}
	token, err := h.token.read(h.dir)
	if errors.Is(err, fs.ErrNotExist) {
		// Only at the start: a client that is disconnected while it runs stays so.
		if h.route.Token != "" {
			return nil, bridge.ErrTokenRefused
		}
		token, err = h.token.ensure(ctx, h.dir, address)
	}
	return &client{url: address, token: token}, err
}

func (h *bridgeHost) endSession(ctx context.Context) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.route.Session == "" {
		return
	}
	agent := &client{url: h.route.URL, token: h.route.Token}
	if h.remote == nil {
		var err error
		if agent.url, err = h.dir.FindHost(); err != nil {
			return
		}
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), sessionTimeout)
	defer cancel()
	_ = agent.do(ctx, http.MethodDelete, "/v1/sessions/"+h.route.Session, nil, nil) // nobody is left to tell
}
