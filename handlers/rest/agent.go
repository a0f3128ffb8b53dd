package rest

import (
	"net/http"

	"plughost/domain/models"
	"plughost/domain/permission"
	"plughost/handlers/edge"
)

func agentCaller(r *http.Request, sessionID string) permission.Caller {
	return permission.Caller{Token: tokenOf(r), SessionID: sessionID}
}

// UseMedia implements ServerInterface.
func (a *API) UseMedia(w http.ResponseWriter, r *http.Request) {
	type input struct {
		models.ToolInput
		SessionID string `json:"session_id"`
	}
	withBody(a, w, r, http.StatusOK, func(body input) (any, error) {
		return a.Models.UseTool(r.Context(), agentCaller(r, body.SessionID), body.ToolInput, 0)
	})
}

// ReadManual implements ServerInterface.
func (a *API) ReadManual(w http.ResponseWriter, r *http.Request, id ID, params ReadManualParams) {
	page, err := a.Gate.Manual(agentCaller(r, params.SessionID), id, params.Path)
	if err != nil {
		failure := edge.DescribeManual(r.Context(), a.Log, err)
		a.JSON(w, failure.Status(), failure)
		return
	}
	a.JSON(w, http.StatusOK, page)
}

// GetRoster implements ServerInterface.
func (a *API) GetRoster(w http.ResponseWriter, r *http.Request, params GetRosterParams) {
	roster, err := a.Gate.Roster(agentCaller(r, params.SessionID))
	a.answer(w, http.StatusOK, Roster{Ok: true, Roster: roster}, err)
}

// ListSkills implements ServerInterface.
func (a *API) ListSkills(w http.ResponseWriter, r *http.Request, params ListSkillsParams) {
	list, err := a.Gate.Skills(agentCaller(r, params.SessionID))
	a.answer(w, http.StatusOK, list, err)
}

// ReadSkill implements ServerInterface.
func (a *API) ReadSkill(w http.ResponseWriter, r *http.Request, id ID, params ReadSkillParams) {
	text, err := a.Gate.Skill(agentCaller(r, params.SessionID), id, params.Path)
	a.answer(w, http.StatusOK, text, err)
}

// SearchTools implements ServerInterface.
func (a *API) SearchTools(w http.ResponseWriter, r *http.Request, params SearchToolsParams) {
	matches, err := a.Gate.SearchTools(agentCaller(r, params.SessionID), params.Q, params.Limit)
	a.answer(w, http.StatusOK, matches, err)
}
