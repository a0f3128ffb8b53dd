package mcp

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

const (
	// maxForSDK bounds what leaves the lean route, since the SDK decodes a message into many times its size.
	maxForSDK = 1 << 20
	// maxBatch bounds the goroutines and calls of one request.
	maxBatch = 100
)

// checkForSDK takes valid JSON.
func checkForSDK(body []byte) error {
	if len(body) > maxForSDK {
		return plugin.Errorf(plugin.CodeTooLarge,
			"The message is larger than the limit of %d KiB. Only a call may be: one that is in no batch, and whose Accept names application/json and text/event-stream.", maxForSDK>>10)
	}
	decoder := jsontext.NewDecoder(bytes.NewBuffer(body), jsontext.AllowInvalidUTF8(true))
	if first, _ := decoder.ReadToken(); first.Kind() != '[' {
		return nil
	}
	for range maxBatch + 1 {
		if decoder.SkipValue() != nil {
			return nil //nolint:nilerr // the batch has ended
		}
	}
	return plugin.Errorf(plugin.CodeTooLarge, "A batch may have %d messages. None was executed.", maxBatch)
}
