package oauth

import (
	"bytes"
	"io"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/net/http/httpguts"
	"golang.org/x/oauth2"

	"plughost/domain/interaction"
	"plughost/domain/setup"
)

// otherTypes are the registered token types that are not sent as Bearer (RFC 6749 7.1). Providers also
// give bearer tokens names of their own, such as "bot" and "user", so an unknown type is no reason to refuse.
var otherTypes = []string{"dpop", "pop", "mac", "n_a"}

func checkBearer(token *oauth2.Token) error {
	switch {
	case slices.Contains(otherTypes, strings.ToLower(token.TokenType)):
		return &setup.AuthError{Code: interaction.AuthFailed, Message: "The provider gave a " + token.TokenType + " token, and plughost can use only Bearer tokens."}
	case !httpguts.ValidHeaderFieldValue(token.AccessToken):
		return &setup.AuthError{Code: interaction.AuthFailed, Message: "The provider gave an access token with a control character, which cannot be sent."}
	}
	return nil
}

// wholeSeconds makes a reply's expires_in an integer, or leaves it out. x/oauth2 drops the whole reply
// for one such as 3599.5 or "", when the code or refresh token that bought it is already spent.
type wholeSeconds struct {
	next http.RoundTripper
}

func (t wholeSeconds) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return nil, err
	}
	var reply map[string]jsontext.Value
	if json.Unmarshal(body, &reply) == nil && reply["expires_in"] != nil {
		seconds, err := strconv.ParseFloat(strings.Trim(string(reply["expires_in"]), `"`), 64)
		if delete(reply, "expires_in"); err == nil && !math.IsNaN(seconds) {
			reply["expires_in"] = strconv.AppendInt(nil, int64(max(-1, min(math.Ceil(seconds), math.MaxInt32))), 10)
		}
		body, _ = json.Marshal(reply) // what was decoded encodes
	}
	mended := *response
	mended.Body = io.NopCloser(bytes.NewReader(body))
	return &mended, nil
}
