package rest

import (
	"net/http"

	"plughost/domain/market"
)

// SearchMarket implements ServerInterface.
func (a *API) SearchMarket(w http.ResponseWriter, r *http.Request, params SearchMarketParams) {
	results, err := a.Market.Search(r.Context(), market.Query{
		Text: params.Q, Category: params.Category, Provider: params.Provider, Limit: params.Limit, Offset: params.Offset,
		Locale: params.Locale,
	})
	a.answer(w, http.StatusOK, results, err)
}

// GetMarketDetail implements ServerInterface.
func (a *API) GetMarketDetail(w http.ResponseWriter, r *http.Request, params GetMarketDetailParams) {
	detail, err := a.Market.Detail(r.Context(), params.Provider, params.ID, params.Locale)
	a.answer(w, http.StatusOK, detail, err)
}

// InstallFromMarket implements ServerInterface.
func (a *API) InstallFromMarket(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body MarketInstallRequest) (any, error) {
		p, err := a.Market.Install(r.Context(), tokenOf(r).User, body)
		return a.detail(r, p, err)
	})
}

// CheckUpdates implements ServerInterface.
func (a *API) CheckUpdates(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body UpdateCheckRequest) (any, error) {
		return a.Market.CheckUpdates(r.Context(), body.IDs)
	})
}

// ApplyUpdates implements ServerInterface.
func (a *API) ApplyUpdates(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body UpdateRequest) (any, error) {
		outcomes, err := a.Market.ApplyUpdates(r.Context(), tokenOf(r).User, body)
		return UpdateOutcomes{Outcomes: outcomes}, err
	})
}

// SetAutoUpdate implements ServerInterface.
func (a *API) SetAutoUpdate(w http.ResponseWriter, r *http.Request, id ID) {
	withBody(a, w, r, http.StatusOK, func(body AutoUpdateRequest) (any, error) {
		p, err := a.Market.SetAutoUpdate(r.Context(), tokenOf(r).User, id, body.Enabled)
		return a.detail(r, p, err)
	})
}

// ListMarketProviders implements ServerInterface.
func (a *API) ListMarketProviders(w http.ResponseWriter, r *http.Request) {
	a.JSON(w, http.StatusOK, MarketProviderList{Providers: a.Market.Providers()})
}

// AddMarketProvider implements ServerInterface.
func (a *API) AddMarketProvider(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusCreated, func(body MarketProviderRequest) (any, error) {
		return a.Market.AddProvider(r.Context(), tokenOf(r).User, body)
	})
}

// RemoveMarketProvider implements ServerInterface.
func (a *API) RemoveMarketProvider(w http.ResponseWriter, r *http.Request, id ID) {
	a.done(w, a.Market.RemoveProvider(r.Context(), tokenOf(r).User, id))
}

// RefreshMarket implements ServerInterface.
func (a *API) RefreshMarket(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body MarketRefreshRequest) (any, error) {
		providers, err := a.Market.Refresh(r.Context(), body.Provider)
		return MarketProviderList{Providers: providers}, err
	})
}
