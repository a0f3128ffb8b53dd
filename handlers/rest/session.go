package rest

import (
	"net/http"

	"plughost/domain/permission"
)

func sessionInfo(s *permission.Session) SessionInfo {
	return SessionInfo{
		ID: s.ID, TokenID: s.TokenID, Surface: s.Surface, Workdir: s.Workdir, Mode: s.Mode, PermissionMode: s.Prompting,
		CreatedAt: s.CreatedAt,
	}
}

func sessionReply(s *permission.Session, err error) (any, error) {
	if err != nil {
		return nil, err
	}
	return sessionInfo(s), nil
}

func (s SessionSettings) update() permission.SessionUpdate {
	return permission.SessionUpdate{Surface: s.Surface, Workdir: s.Workdir, Mode: s.Mode, Prompting: s.PermissionMode}
}

// ListSessions implements ServerInterface.
func (a *API) ListSessions(w http.ResponseWriter, r *http.Request) {
	var list SessionList
	for _, s := range a.Authority.Sessions(tokenOf(r)) {
		list.Sessions = append(list.Sessions, sessionInfo(s))
	}
	a.JSON(w, http.StatusOK, list)
}

// CreateSession implements ServerInterface.
func (a *API) CreateSession(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusCreated, func(body SessionSettings) (any, error) {
		return sessionReply(a.Authority.CreateSession(r.Context(), tokenOf(r), body.update()))
	})
}

// GetSession implements ServerInterface.
func (a *API) GetSession(w http.ResponseWriter, r *http.Request, id ID) {
	info, err := sessionReply(a.Authority.Session(tokenOf(r), id))
	a.answer(w, http.StatusOK, info, err)
}

// UpdateSession implements ServerInterface.
func (a *API) UpdateSession(w http.ResponseWriter, r *http.Request, id ID) {
	withBody(a, w, r, http.StatusOK, func(body SessionSettings) (any, error) {
		return sessionReply(a.Authority.UpdateSession(r.Context(), tokenOf(r), id, body.update()))
	})
}

// DeleteSession implements ServerInterface.
func (a *API) DeleteSession(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.Authority.DeleteSession(r.Context(), tokenOf(r), id))
}
