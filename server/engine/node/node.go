// Package node makes the program that turns a Node.js process into a worker.
package node

import (
	"bytes"
	_ "embed" // the bootstrap
	"fmt"

	"github.com/go-json-experiment/json"

	"plughost/server/engine/wire"
	"plughost/server/engine/worker"
)

//go:embed bootstrap.js
var bootstrap []byte

// Program returns a script for Node's standard input. It reads frames from descriptor 3 and writes
// them to 4, which leaves the standard streams to the plugin.
func Program() ([]byte, error) {
	scripts := map[string]string{}
	for _, name := range []string{"runtime", "pi", "pi-api"} {
		source, err := worker.Part(name)
		if err != nil {
			return nil, err
		}
		scripts[name] = string(source)
	}
	setup, err := json.Marshal(map[string]any{
		"scripts": scripts,
		"kinds": map[string]wire.Kind{
			"identify": wire.Identify, "main": wire.Main, "call": wire.Call, "invoke": wire.Invoke, "reply": wire.Reply, "message": wire.Message,
			"loaded": wire.Loaded, "result": wire.Result, "failure": wire.Failure, "progress": wire.Progress,
			"request": wire.Request, "log": wire.Log, "yielded": wire.Yielded, "fatal": wire.Fatal,
		},
		"limits": map[string]int{
			"label": wire.MaxLabel, "payload": wire.MaxPayload, "text": wire.MaxText,
			"requests": wire.MaxRequests, "requestBytes": wire.MaxRequestBytes,
		},
	})
	if err != nil {
		return nil, err
	}
	return fmt.Appendf(nil, "'use strict';(%s)(require, %s)", bytes.TrimRight(bootstrap, ";\r\n"), setup), nil
}
