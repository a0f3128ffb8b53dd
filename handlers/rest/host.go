package rest

import (
	"net/http"

	"plughost"
	"plughost/domain/permission"
)

// GetHealth implements ServerInterface.
func (a *API) GetHealth(w http.ResponseWriter, _ *http.Request) { a.done(w, nil) }

// GetHost implements ServerInterface.
func (a *API) GetHost(w http.ResponseWriter, r *http.Request) {
	token := tokenOf(r)
	host := Host{Version: a.Version, URL: a.PublicURL.String(), Locale: a.Registry.Locale, Token: tokenInfo(token)}
	host.User, host.Team = a.userInfo(token), a.Authority.IsTeam()
	if token.Role == permission.Owner {
		host.DeviceUrls = a.Reach.DeviceURLs()
	}
	a.JSON(w, http.StatusOK, host)
}

// GetOpenAPI implements ServerInterface.
func (a *API) GetOpenAPI(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Content-Type", "application/yaml")
	_, _ = w.Write(plughost.OpenAPI)
}
