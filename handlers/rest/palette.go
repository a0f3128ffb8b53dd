package rest

import (
	"net/http"

	"plughost/domain/palette"
)

type commandList struct {
	Commands []*palette.Command `json:"commands"`
}

// SearchCommands implements ServerInterface.
func (a *API) SearchCommands(w http.ResponseWriter, r *http.Request, params SearchCommandsParams) {
	commands, err := a.Palette.Search(agentCaller(r, params.SessionID), params.Q, params.Limit)
	a.answer(w, http.StatusOK, commandList{commands}, err)
}

// ListRecentCommands implements ServerInterface.
func (a *API) ListRecentCommands(w http.ResponseWriter, r *http.Request, params ListRecentCommandsParams) {
	commands, err := a.Palette.Recent(agentCaller(r, params.SessionID))
	a.answer(w, http.StatusOK, commandList{commands}, err)
}

// ExecuteCommand implements ServerInterface.
func (a *API) ExecuteCommand(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body CommandRequest) (any, error) {
		return CommandResult{Ok: true, CommandID: body.ID}, a.Palette.Execute(r.Context(), agentCaller(r, body.SessionID), body.ID)
	})
}
