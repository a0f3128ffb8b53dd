package broker

import (
	"regexp"
	"slices"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// These limits are the format's own.
const (
	maxNodeParams        = 256 << 10
	minNodeTimeoutMs     = 1_000
	defaultNodeTimeoutMs = 30_000
	maxNodeTimeoutMs     = 120_000
	maxNodeTotalMs       = 900_000
)

var nodeMethod = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_./:-]{1,128}$`) })

// nodeRequest is a valid request to a worker.
type nodeRequest struct {
	script, method, account string
	params                  jsontext.Value
	// The request fails when the worker has written nothing for silence, or after total.
	silence, total time.Duration
}

func readNodeRequest(params jsontext.Value, declared *plugin.Workers) (nodeRequest, error) {
	in, err := decode[struct {
		Method      string         `json:"method"`
		Params      jsontext.Value `json:"params"`
		TimeoutMs   *int           `json:"timeoutMs"`
		MaxTotalMs  *int           `json:"maxTotalMs"`
		Entry       *string        `json:"entry"`
		AuthAccount string         `json:"authAccount"`
	}](params)
	silence := valueOr(in.TimeoutMs, defaultNodeTimeoutMs)
	total := valueOr(in.MaxTotalMs, silence)
	switch {
	case err != nil:
	case !nodeMethod().MatchString(in.Method):
		err = invalid(`method must be 1 to 128 letters, digits and "_ . / : -".`)
	case declared.MCP && plugin.InHandshake(in.Method):
		err = invalid("The host performs the MCP handshake, so a plugin may not send %s.", in.Method)
	case len(in.Params) > maxNodeParams:
		err = invalid("params is larger than %d KiB.", maxNodeParams>>10)
	case silence < minNodeTimeoutMs || silence > maxNodeTimeoutMs:
		err = invalid("timeoutMs must be from %d to %d.", minNodeTimeoutMs, maxNodeTimeoutMs)
	case total < silence || total > maxNodeTotalMs:
		err = invalid("maxTotalMs must be from timeoutMs (%d) to %d.", silence, maxNodeTotalMs)
	case in.Entry != nil && !slices.Contains(declared.Others, *in.Entry):
		err = invalid("entry must be one of node.entries; leave it out for the main script.")
	}
	return nodeRequest{
		script: valueOr(in.Entry, declared.Entry), method: in.Method, account: in.AuthAccount, params: in.Params,
		silence: time.Duration(silence) * time.Millisecond, total: time.Duration(total) * time.Millisecond,
	}, err
}

func valueOr[T any](field *T, otherwise T) T {
	if field == nil {
		return otherwise
	}
	return *field
}
