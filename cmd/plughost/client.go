package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"

	"plughost/domain/plugin"
	"plughost/handlers/rest"
	"plughost/server/datadir"
)

// client speaks to a host's REST API.
type client struct {
	url   string
	token string
}

// refusal is an error that the host answered with.
type refusal struct {
	failure plugin.Error
	body    jsontext.Value
}

func (r *refusal) Error() string { return r.failure.Message }

// locate finds the host.
func (t *target) locate() (*client, error) {
	if t.url != "" {
		return &client{url: strings.TrimRight(t.url, "/")}, nil
	}
	dir, err := datadir.At(t.dataDir)
	if err != nil {
		return nil, err
	}
	url, err := dir.FindHost()
	if errors.Is(err, datadir.ErrNotRunning) {
		err = fmt.Errorf("%w for %s; start one with `plughost serve` or `plughost open`", err, dir)
	}
	return &client{url: url}, err
}

// connect finds the host and the token to use with it.
func (t *target) connect() (*client, error) {
	c, err := t.locate()
	if err != nil {
		return nil, err
	}
	if c.token = strings.TrimSpace(os.Getenv("PLUGHOST_TOKEN")); c.token != "" {
		return c, nil
	}
	if t.url != "" {
		return nil, errors.New("--url needs a token in PLUGHOST_TOKEN")
	}
	c.token, err = datadir.Dir(t.dataDir).Read(datadir.OwnerToken)
	return c, err
}

// run makes a command's body out of one that needs a client.
func (t *target) run(body func(ctx context.Context, c *client, args []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		c, err := t.connect()
		if err != nil {
			return err
		}
		return body(command.Context(), c, args)
	}
}

// lenient lets through the half surrogate pairs that plugins' results may hold.
var lenient = jsontext.AllowInvalidUTF8(true)

// do sends body, a reader or a value for JSON, and decodes the reply into result. Either may be nil.
func (c *client) do(ctx context.Context, method, path string, body, result any) error {
	payload, raw := body.(io.Reader)
	contentType := "application/octet-stream"
	if !raw && body != nil {
		encoded, err := json.Marshal(body, lenient)
		if err != nil {
			return err
		}
		payload, contentType = bytes.NewReader(encoded), "application/json"
	}
	request, err := http.NewRequestWithContext(ctx, method, c.url+path, payload)
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+c.token)
	request.Header.Set("Content-Type", contentType)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	if response.StatusCode >= http.StatusBadRequest {
		refused := &refusal{body: reply}
		if json.Unmarshal(reply, &refused.failure, lenient) != nil || refused.failure.Code == "" {
			return fmt.Errorf("%s answered %s, and does not look like a plughost", c.url, response.Status)
		}
		return refused
	}
	if result == nil {
		return nil
	}
	return json.Unmarshal(reply, result, lenient)
}

// show prints a resource as JSON, or decodes it for print.
func show[T any](ctx context.Context, c *client, path string, asJSON bool, print func(T)) error {
	var raw jsontext.Value
	if err := c.do(ctx, http.MethodGet, path, nil, &raw); err != nil {
		return err
	}
	if asJSON {
		printJSON(raw)
		return nil
	}
	var value T
	if err := json.Unmarshal(raw, &value, lenient); err != nil {
		return err
	}
	print(value)
	return nil
}

func pluginPath(id string) string { return "/v1/plugins/" + url.PathEscape(id) }

// host says which host this is, and as whom the client acts there.
func (c *client) host(ctx context.Context) (host rest.Host, err error) {
	err = c.do(ctx, http.MethodGet, "/v1/host", nil, &host)
	return host, err
}
