package rest

import (
	"net/http"

	"plughost/domain/call"
	"plughost/domain/permission"
	"plughost/handlers/edge"
)

func (a *API) callTool(w http.ResponseWriter, r *http.Request) {
	token, err := a.Authenticate(r, permission.Owner, permission.Agent)
	var admission edge.Admission
	if err == nil {
		admission, err = edge.Admit(r, token, permission.Calls, edge.MaxCallBytes)
	}
	if err != nil {
		a.Fail(w, err)
		return
	}
	defer admission.Leave()
	request, err := readCall(w, r, token)
	if err != nil {
		a.Fail(w, err)
		return
	}
	outcome, err := a.Gate.Call(r.Context(), request)
	if err != nil {
		a.Fail(w, err)
		return
	}
	reply := edge.Buffer()
	defer edge.Recycle(reply)
	reply.Grow(outcome.Size())
	edge.WriteJSON(w, http.StatusOK, outcome.Append(reply.AvailableBuffer()))
}

func readCall(w http.ResponseWriter, r *http.Request, token *permission.Token) (call.Request, error) {
	body, err := edge.ReadText(w, r, edge.MaxCallBytes)
	if err != nil {
		return call.Request{}, err
	}
	defer edge.Recycle(body)
	var input struct {
		call.Input
		SessionID string `json:"session_id"`
	}
	if err := edge.Decode(body.Bytes(), &input); err != nil {
		return call.Request{}, err
	}
	request, err := input.Request()
	request.Caller = permission.Caller{Token: token, SessionID: input.SessionID}
	return request, err
}

// ListAgentPlugins implements ServerInterface.
func (a *API) ListAgentPlugins(w http.ResponseWriter, r *http.Request, params ListAgentPluginsParams) {
	listing, err := a.Gate.List(r.Context(), permission.Caller{Token: tokenOf(r), SessionID: params.SessionID})
	a.answer(w, http.StatusOK, listing, err)
}

// GetAgentPlugin implements ServerInterface.
func (a *API) GetAgentPlugin(w http.ResponseWriter, r *http.Request, id ID, params GetAgentPluginParams) {
	description, err := a.Gate.Info(r.Context(), permission.Caller{Token: tokenOf(r), SessionID: params.SessionID}, id)
	a.answer(w, http.StatusOK, description, err)
}
