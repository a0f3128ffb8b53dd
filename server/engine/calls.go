package engine

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// codeCallFailed is for a handler's failure that has no code of its own.
const codeCallFailed plugin.Code = "PLUGIN_CALL_FAILED"

var wellFormedCode = regexp.MustCompile(`^[A-Z][A-Z0-9_]{0,63}$`)

// hostCodes would make a plugin's failure pass for the host's verdict.
var hostCodes = []plugin.Code{
	plugin.CodeGhostNotFound, plugin.CodeDisabledInWorkdir, plugin.CodeGhostAsleep,
	plugin.CodeToolNotFound, plugin.CodeAttachmentInvalid, plugin.CodeDirInvalid,
	plugin.CodeGhostCrashed, plugin.CodeTimeout, plugin.CodeInternal,
	plugin.CodeToolTimeout, plugin.CodePluginCrashed, plugin.CodePluginUnloaded,
	// These promise that nothing ran, and some send the user to a link.
	plugin.CodeSetupRequired, plugin.CodeSetupCancelled, plugin.CodeApprovalRequired, plugin.CodeDisabledInPlan, plugin.CodeToolDenied,
}

// calls are the tool calls that wait for a worker's answer.
type calls struct {
	mu    sync.Mutex
	open  map[string]openCall
	ended *plugin.ExitError
}

type openCall struct {
	answer   chan answer
	progress func()
	card     <-chan struct{}
}

type answer struct {
	result jsontext.Value
	err    error
	// failure is as the plugin reported it.
	failure *plugin.Error
	// card, if the script sent one for the call, closes when the host has served the last of them.
	card <-chan struct{}
}

func (c *calls) add(call plugin.Call) (<-chan answer, error) {
	open := openCall{answer: make(chan answer, 1), progress: call.Progress}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ended != nil {
		return nil, c.ended
	}
	if _, taken := c.open[call.ID]; taken {
		return nil, fmt.Errorf("call %q is already running", call.ID)
	}
	c.open[call.ID] = open
	return open.answer, nil
}

func (c *calls) take(id string) (openCall, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	open, found := c.open[id]
	delete(c.open, id)
	return open, found
}

// settle drops an answer that is late, repeated or for no call at all.
func (c *calls) settle(id string, a answer) {
	if open, found := c.take(id); found {
		a.card = open.card
		open.answer <- a
	}
}

// awaitCard keeps a call's answer from overtaking its card, which the host names in the result.
func (c *calls) awaitCard(request jsontext.Value, served <-chan struct{}) {
	var card struct {
		CallID string `json:"callId"`
	}
	if json.Unmarshal(request, &card, jsontext.AllowInvalidUTF8(true)) != nil {
		return // the host will refuse it
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if open, found := c.open[card.CallID]; found {
		open.card = served
		c.open[card.CallID] = open
	}
}

// heartbeat holds the lock so that no Progress runs after its Call has returned.
func (c *calls) heartbeat(id string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if progress := c.open[id].progress; progress != nil {
		progress()
	}
}

func (c *calls) failAll(exit *plugin.ExitError) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.ended = exit
	for _, open := range c.open {
		open.answer <- answer{err: exit}
	}
	clear(c.open)
}

// pluginFailure words a failure that the plugin reported for the call.
func (p *process) pluginFailure(call plugin.Call, reported *plugin.Error) *plugin.Error {
	code := reported.Code
	own := wellFormedCode.MatchString(string(code)) && !slices.Contains(hostCodes, code)
	switch {
	case call.Method == "" && p.loads:
		if code != plugin.CodeToolNotFound {
			code = plugin.CodeToolFailed
		}
	case own:
	case call.Method == plugin.MethodLoad:
		code = plugin.CodeLoadFailed
	case call.Method != "":
		code = codeCallFailed
	default:
		code = plugin.CodeInternal
	}
	return &plugin.Error{Code: code, Message: cmp.Or(reported.Message, "the plugin failed and did not say why"), FromPlugin: true}
}
