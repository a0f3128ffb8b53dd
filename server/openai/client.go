// Package openai speaks the OpenAI API to the endpoints that the owner has named.
package openai

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/models"
	"plughost/domain/plugin"
	"plughost/domain/setup"
	"plughost/server/egress"
)

// maxErrorBytes is far above any real explanation of a failure.
const maxErrorBytes = 64 << 10

// lenient admits the half surrogate pairs that models and scripts produce.
var lenient = jsontext.AllowInvalidUTF8(true)

// Client implements models.Client. It follows no redirect, so a key goes only to its base URL.
type Client struct {
	Outside *egress.Client
}

// body is the content of a request.
type body struct {
	io.Reader
	length      int64
	contentType string
}

func (c *Client) postJSON(ctx context.Context, m models.Model, path string, request any, limit int64, reply any) error {
	encoded, err := json.Marshal(request, lenient)
	if err != nil {
		return err
	}
	return c.post(ctx, m, path, body{bytes.NewReader(encoded), int64(len(encoded)), "application/json"}, limit, reply)
}

// post decodes a reply of at most limit bytes.
func (c *Client) post(ctx context.Context, m models.Model, path string, content body, limit int64, reply any) error {
	if m.Named {
		ctx = egress.Named(ctx)
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, m.Provider.BaseURL+path, content.Reader)
	if err != nil {
		return err
	}
	request.ContentLength = content.length
	request.Header.Set("Content-Type", content.contentType)
	request.Header.Set("Accept", "application/json")
	if m.Provider.Key != "" {
		request.Header.Set("Authorization", "Bearer "+m.Provider.Key)
	}
	response, err := c.Outside.RoundTrip(request)
	if err != nil {
		return failure(m, plugin.CodeNetwork, "could not be reached", err.Error())
	}
	defer response.Body.Close()
	if response.StatusCode/100 != 2 {
		return refusal(m, response)
	}
	text, err := readAll(m, response, limit)
	if err != nil {
		return err
	}
	if json.Unmarshal(text, reply, lenient) != nil {
		return badReply(m, "it is not the API's JSON; check the base URL, which usually ends in /v1")
	}
	return nil
}

func readAll(m models.Model, response *http.Response, limit int64) ([]byte, error) {
	content, err := io.ReadAll(io.LimitReader(response.Body, limit+1))
	switch {
	case err != nil:
		return nil, failure(m, plugin.CodeNetwork, "broke off its reply", err.Error())
	case int64(len(content)) > limit:
		return nil, badReply(m, "it is too large")
	}
	return content, nil
}

func refusal(m models.Model, response *http.Response) error {
	code, what := plugin.CodeNetwork, "answered "+cmp.Or(http.StatusText(response.StatusCode), "with an unknown status")
	switch status := response.StatusCode; {
	case status == http.StatusUnauthorized:
		// Its text is dropped: providers quote the ends of the key in it.
		return models.ErrKeyRefused
	case status/100 == 3:
		return failure(m, code, "answered with a redirect", "the key is sent only to the base URL, so that must be the final one")
	case status == http.StatusTooManyRequests:
		code = plugin.CodeRateLimited
	case status == http.StatusBadRequest || status == http.StatusUnprocessableEntity:
		code = plugin.CodeInvalidRequest
	}
	var reply struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	// A body of any other shape explains nothing.
	_ = json.UnmarshalRead(io.LimitReader(response.Body, maxErrorBytes), &reply, lenient)
	return failure(m, code, what, cmp.Or(reply.Error.Message, "it gave no reason"))
}

func badReply(m models.Model, why string) error {
	return failure(m, plugin.CodeNetwork, "gave a reply that cannot be used", why)
}

// failure is the one way in which a provider's words become an error.
func failure(m models.Model, code plugin.Code, what, detail string) error {
	return plugin.Errorf(code, "The provider %q %s: %s", m.Provider.ID, what, setup.Clip(m.Redact(detail)))
}
