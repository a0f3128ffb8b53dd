package harness

import (
	"io"
	"net/http"
	"net/url"
	"strings"

	"golang.org/x/oauth2"
)

// OAuthClient plays, step by step, an MCP client that signs in to a host.
type OAuthClient struct {
	ID, RedirectURI, Resource, Verifier string

	host *Host
}

// RegisterClient registers a client for /mcp.
func (h *Host) RegisterClient(name, redirectURI string) OAuthClient {
	h.t.Helper()
	id := h.As("").OK("POST", "/oauth/register", M{"client_name": name, "redirect_uris": []string{redirectURI}}).Text("client_id")
	resource := h.Get("/.well-known/oauth-protected-resource/mcp").Text("resource")
	return OAuthClient{ID: id, RedirectURI: redirectURI, Resource: resource, Verifier: oauth2.GenerateVerifier(), host: h}
}

// At returns the client with its requests going to another node.
func (c OAuthClient) At(h *Host) OAuthClient {
	c.host = h
	return c
}

// parameters takes pairs of a name and a value. A later one replaces an earlier, and an empty one removes it.
func parameters(pairs ...string) string {
	values := url.Values{}
	for i := 0; i < len(pairs); i += 2 {
		if values.Del(pairs[i]); pairs[i+1] != "" {
			values.Set(pairs[i], pairs[i+1])
		}
	}
	return values.Encode()
}

// Request returns the query of a sound authorization request, with the changes.
func (c OAuthClient) Request(changes ...string) string {
	return parameters(append([]string{
		"response_type", "code", "client_id", c.ID, "redirect_uri", c.RedirectURI, "resource", c.Resource, "state", "a state & more",
		"code_challenge", oauth2.S256ChallengeFromVerifier(c.Verifier), "code_challenge_method", "S256",
	}, changes...)...)
}

// Consent allows an authorization request as the console does, and returns what the client's redirect URI receives.
func (c *Client) Consent(request string, ceiling M) url.Values {
	c.host.t.Helper()
	body := M{"request": request}
	if ceiling != nil {
		body["ceiling"] = ceiling
	}
	address, err := url.Parse(c.OK("POST", "/v1/consents", body).Text("redirectUrl"))
	Must(c.host.t, err)
	return address.Query()
}

// SignIn has the person allow the client, which then redeems its code.
func (c OAuthClient) SignIn(person *Client) Reply {
	c.host.t.Helper()
	reply := c.Redeem(person.Consent(c.Request(), nil).Get("code"))
	reply.Expect(c.host.t, "token_type", "Bearer")
	return reply
}

// Redeem presents a code.
func (c OAuthClient) Redeem(code string, changes ...string) Reply {
	return c.Post("/oauth/token", append([]string{
		"grant_type", "authorization_code", "code", code, "redirect_uri", c.RedirectURI, "code_verifier", c.Verifier, "resource", c.Resource,
	}, changes...)...)
}

// Refresh presents the refresh token of an earlier reply.
func (c OAuthClient) Refresh(held Reply, changes ...string) Reply {
	return c.Post("/oauth/token", append([]string{"grant_type", "refresh_token", "refresh_token", held.Text("refresh_token")}, changes...)...)
}

// Post sends a form with the client's id. Its reply is the client's own, and so no place that Leaks searches.
func (c OAuthClient) Post(path string, pairs ...string) Reply {
	form := parameters(append([]string{"client_id", c.ID}, pairs...)...)
	client := http.Client{Transport: transport, Timeout: Patience}
	response, err := client.Post(c.host.URL+path, "application/x-www-form-urlencoded", strings.NewReader(form))
	if err != nil {
		return Reply{Err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return Reply{JSON: Parse(string(body)), Body: string(body), Status: response.StatusCode, Header: response.Header, Err: err}
}

// Ping uses the access token of a reply at an MCP endpoint.
func (c OAuthClient) Ping(held Reply, path string) Reply {
	return c.host.As(held.Text("access_token")).RawMCP().Do("POST", path, `{"jsonrpc":"2.0","id":1,"method":"ping"}`)
}
