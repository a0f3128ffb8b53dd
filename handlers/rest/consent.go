package rest

import "net/http"

// ReviewConsent implements ServerInterface.
func (a *API) ReviewConsent(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body ConsentQuery) (any, error) {
		asked, err := a.AuthServer.Read(r.Context(), tokenOf(r).User, body.Request)
		if err != nil {
			return nil, err
		}
		review := ConsentReview{
			ClientName: asked.Client.Name, ClientHost: asked.Client.Host, PluginID: asked.Resource.Plugin(),
			RedirectURI: asked.Redirect.URI, Receiver: ConsentReviewReceiver(asked.Redirect.Receiver), Place: asked.Redirect.Place,
		}
		if asked.Fault != nil {
			review.Fault = asked.Fault.Description
		}
		review.RefusalURL, err = asked.Refusal()
		return review, err
	})
}

// GiveConsent implements ServerInterface.
func (a *API) GiveConsent(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body ConsentRequest) (any, error) {
		asked, err := a.AuthServer.Read(r.Context(), tokenOf(r).User, body.Request)
		if err != nil {
			return nil, err
		}
		address, err := asked.Allow(r.Context(), tokenOf(r), body.Ceiling)
		return ConsentGiven{RedirectURL: address}, err
	})
}
