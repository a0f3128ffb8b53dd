package engine

import (
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/server/engine/wire"
)

// laneOf names the requests that this one must not overtake, or is empty. Scripts send these without
// waiting, and the last one counts. What may wait for a person shares no lane with anything unrelated.
func laneOf(request wire.Frame) string {
	var fields struct {
		Root   string `json:"root"`
		Path   string `json:"path"`
		CallID string `json:"callId"`
		Method string `json:"method"`
	}
	switch request.Name {
	case "card", "badge", "broadcast":
		return request.Name
	case "contribute", "plugin.getSettings", "plugin.setSettings", "bus.publish", "bus.subscribe", "bus.unsubscribe":
		return "state"
	case "fs", "origin":
		// A malformed request is refused when it is served.
		_ = json.Unmarshal(request.Body, &fields, jsontext.AllowInvalidUTF8(true))
	}
	switch {
	case strings.HasPrefix(request.Name, "ui."):
		// Apart from the state, which a panel may ask for while it opens.
		return "ui"
	case request.Name == "fs" && fields.Root == "data":
		return "data"
	case request.Name == "fs" && fields.Root == "workdir":
		return "workdir " + fields.CallID + " " + fields.Path
	case request.Name == "origin":
		path, _, _ := strings.Cut(fields.Path, "?")
		endpoint, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
		mayAsk := fields.Method == http.MethodPost && (endpoint == "connections" || strings.HasSuffix(path, "/connect"))
		if !mayAsk && endpoint != "media" {
			return "origin " + endpoint
		}
	}
	return ""
}
