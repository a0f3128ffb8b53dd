package rest

import (
	"net/http"

	"plughost/domain/models"
)

func providerInfo(p models.Provider) Provider {
	return Provider{
		ID: p.ID, BaseURL: p.BaseURL, KeySaved: p.Key != "", Expired: p.Refused,
		Models: ProviderModels{Text: p.Models.Text, Image: p.Models.Image, Embedding: p.Models.Embedding},
	}
}

// ListProviders implements ServerInterface.
func (a *API) ListProviders(w http.ResponseWriter, r *http.Request) {
	var list ProviderList
	for _, p := range a.Models.Providers(tokenOf(r).User) {
		list.Providers = append(list.Providers, providerInfo(p))
	}
	a.JSON(w, http.StatusOK, list)
}

// SaveProvider implements ServerInterface.
func (a *API) SaveProvider(w http.ResponseWriter, r *http.Request, id ID) {
	withBody(a, w, r, http.StatusOK, func(body ProviderRequest) (any, error) {
		saved, err := a.Models.Save(r.Context(), tokenOf(r).User, models.Draft{
			ID: id, BaseURL: body.BaseURL, Key: body.APIKey,
			Models: models.Names{Text: body.Models.Text, Image: body.Models.Image, Embedding: body.Models.Embedding},
		})
		return providerInfo(saved), err
	})
}

// DeleteProvider implements ServerInterface.
func (a *API) DeleteProvider(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.Models.Delete(r.Context(), tokenOf(r).User, id))
}
