package upstream

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"plughost/domain/plugin"
	"plughost/server/jsonrpc"
)

const (
	noticeCancelled    = "notifications/cancelled"
	noticeAcknowledged = "notifications/subscriptions/acknowledged"
)

// receive takes a message, and reports whether it was one. on is the request on whose own stream it came, if any.
// It keeps nothing of text.
func (c *connection) receive(text []byte, on *exchange) bool {
	var a answer
	var types, typeFrom, typeTo int
	message, ok := jsonrpc.Parse(text, func(name []byte, value jsontext.Value, from, to int) {
		switch string(name) {
		case "isError":
			a.isError = value.Kind() == 't'
		case "resultType":
			a.resultType, typeFrom, typeTo = string(jsonrpc.Unquote(value)), from, to
			types++
		}
	})
	switch {
	case !ok:
		return c.receiveBatch(text, on)
	case message.Method != "" && message.ID != nil:
		c.serve(message.ID.Clone(), plugin.ClientRequest{Method: message.Method, Params: message.Params.Clone()}, on)
	case message.Method != "":
		c.notified(message.Method, message.Params, on)
	case message.ID == nil && on == nil:
		return false
	default:
		if a.result, a.err = message.Outcome(); a.err == nil && a.result.Kind() != '{' {
			a.err = serverFault("answered with a result that is no object")
		} else if a.err == nil && types > 1 {
			a.err = serverFault("answered with a result of two types")
		} else if a.err == nil && types == 1 {
			a.result = withoutMember(a.result, typeFrom, typeTo)
		}
		if message.ID == nil {
			c.settle(on.id, a)
		} else {
			c.settle(jsonrpc.Number(message.ID), a)
		}
	}
	return true
}

// receiveBatch takes what only 2025-03-26 allows.
func (c *connection) receiveBatch(text []byte, on *exchange) (some bool) {
	if batch := jsontext.Value(text); batch.Kind() == '[' && batch.IsValid(jsonrpc.Lenient) {
		for _, element := range gjson.ParseBytes(text).ForEach {
			some = (element.IsObject() && c.receive([]byte(element.Raw), on)) || some
		}
	}
	return some
}

// withoutMember cuts a member out in place. The first has its comma after it, and the others before.
func withoutMember(object jsontext.Value, from, to int) jsontext.Value {
	if from == 1 {
		to += bytes.IndexByte(object[to:], ',') + 1
	}
	return slices.Delete(object, from, to)
}

// An answer's id stands before or after its result, as its server's library has it.
var (
	idInHead = lazyPattern(`\{\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"id"\s*:\s*"?(\d+)"?\s*,\s*(?:"jsonrpc"\s*:\s*"2\.0"\s*,\s*)?"(?:result|error)"`)
	idInTail = lazyPattern(`"id"\s*:\s*"?(\d+)"?\s*(?:,\s*"jsonrpc"\s*:\s*"2\.0"\s*)?\}\s*$`)
)

// overlong fails the request whose answer, with these ends, is past maxMessage.
func (c *connection) overlong(head, tail []byte, on *exchange) {
	c.log("warn", errTooLong().Message)
	found := idInHead().FindSubmatch(head)
	if found == nil && !bytes.Contains(head, []byte(`"method"`)) {
		found = idInTail().FindSubmatch(tail)
	}
	if found != nil {
		c.settle(jsonrpc.Number(found[1]), answer{err: errTooLong()})
	} else if on != nil {
		c.settle(on.id, answer{err: errTooLong()})
	}
}

func errTooLong() *plugin.Error {
	return serverFault("sent a message longer than %d MiB, which was dropped. The call may have run; ask for less", maxMessage>>20)
}

func (c *connection) notified(method string, params jsontext.Value, on *exchange) {
	switch method {
	case plugin.NoticeProgress:
		if x := c.pending.Get(jsonrpc.Number(member(params, "progressToken"))); x != nil {
			x.whileOpen(func() {
				if x.progress != nil {
					x.progress()
				}
				if x.client != nil {
					x.client.Notify(method, c.secrets.json(params.Clone()))
				}
			})
		}
	case plugin.NoticeLog:
		c.logged(c.secrets.json(params.Clone()), on)
	case noticeCancelled:
		c.cancelled(member(params, "requestId"))
	case noticeAcknowledged:
		id := member(params, "_meta."+gjson.Escape(metaPrefix+"subscriptionId"))
		if x := c.pending.Get(jsonrpc.Number(id)); x != nil && x.acknowledged != nil {
			x.acknowledged()
		}
	default:
		if c.agreed.Load() != nil && c.agreed.Load().era == modern {
			params = closeObject(appendMembers([]byte("{"), params, func(name string) bool { return name != "_meta" }))
		}
		c.hear(method, c.secrets.json(params.Clone()))
	}
}

// cancelled withdraws a server's own request. Under the newest revision it has none, and ends a subscription this way.
func (c *connection) cancelled(id jsontext.Value) {
	if x := c.pending.Get(jsonrpc.Number(id)); x != nil && x.method == methodListen {
		c.settle(x.id, answer{err: serverFault("ended the subscription")})
	} else {
		c.asks.withdraw(id)
	}
}

// logged keeps a line in the plugin's log, and shows it to the client that it can only be for, or to all if no call is running.
func (c *connection) logged(params jsontext.Value, on *exchange) {
	level := "info"
	if plugin.LogReaches(gjson.GetBytes(params, "level").Str, "warning") {
		level = "warn"
	}
	c.log(level, strings.TrimSpace(gjson.GetBytes(params, "logger").Str+" "+gjson.GetBytes(params, "data").String()))
	switch x, idle := c.owner(on); {
	case idle:
		c.hear(plugin.NoticeLog, params)
	case x != nil && x.client != nil:
		x.whileOpen(func() { x.client.Notify(plugin.NoticeLog, params) })
	}
}

func member(object jsontext.Value, path string) jsontext.Value {
	return jsontext.Value(gjson.GetBytes(object, path).Raw)
}

func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
