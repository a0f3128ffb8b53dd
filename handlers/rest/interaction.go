package rest

import (
	"net/http"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/setup"
)

// ListInteractions implements ServerInterface.
func (a *API) ListInteractions(w http.ResponseWriter, r *http.Request) {
	pending := a.Board.Pending(tokenOf(r).User)
	if tokenOf(r).Role == permission.Viewer {
		a.JSON(w, http.StatusOK, pending.ForViewer())
		return
	}
	a.JSON(w, http.StatusOK, pending)
}

// ResolveInteraction implements ServerInterface.
func (a *API) ResolveInteraction(w http.ResponseWriter, r *http.Request, requestID RequestID) {
	withBody(a, w, r, http.StatusOK, func(body InteractionCommand) (any, error) {
		openURL, err := a.Board.Resolve(r.Context(), tokenOf(r).User, requestID, interaction.Command{
			Kind: body.Kind, ActionID: body.ActionID, ExpectedRevision: body.ExpectedRevision, Value: body.Value,
		})
		return ActionResult{Ok: true, OpenURL: openURL}, err
	})
}

// SubmitInteractionSecret implements ServerInterface.
func (a *API) SubmitInteractionSecret(w http.ResponseWriter, r *http.Request, requestID RequestID) {
	withBody(a, w, r, http.StatusOK, func(body InteractionSecret) (any, error) {
		_, err := a.Board.Resolve(r.Context(), tokenOf(r).User, requestID, interaction.Command{
			Kind: interaction.SubmitSecret, ActionID: body.ActionID, ExpectedRevision: body.ExpectedRevision, Value: body.Value,
		})
		return done(err)
	})
}

// OpenSetup implements ServerInterface.
func (a *API) OpenSetup(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, _ none) (any, error) {
		assessment, err := a.Accounts.Judge(r.Context(), scope)
		if err != nil {
			return nil, err
		}
		card, err := a.Coordinator.Open(scope, assessment)
		return OpenedSetup{Ok: true, Setup: *assessment, Interaction: card}, err
	})
}

// OpenApproval implements ServerInterface.
func (a *API) OpenApproval(w http.ResponseWriter, r *http.Request, id ID) {
	withScope(a, w, r, id, func(scope setup.Scope, body ApprovalRequest) (any, error) {
		card, err := a.Gate.OfferApproval(scope, body.Tool, body.Session)
		return OpenedApproval{Ok: true, Interaction: card}, err
	})
}
