package setup

import (
	"bytes"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

var errNotAnObject = plugin.Errorf(plugin.CodeInvalidArgument, "The settings must be one JSON object, with no key twice.")

// object is a JSON object whose keys keep their order, and whose values keep their text and so their digits.
type object struct {
	keys   []string
	values map[string]jsontext.Value
}

func (o *object) set(key string, value jsontext.Value) {
	if o.values == nil {
		o.values = map[string]jsontext.Value{}
	}
	if _, has := o.values[key]; !has {
		o.keys = append(o.keys, key)
	}
	o.values[key] = value
}

// overlay sets each member of a JSON object. The values point into document.
func (o *object) overlay(document jsontext.Value) error {
	decoder := jsontext.NewDecoder(bytes.NewBuffer(document), jsontext.AllowInvalidUTF8(true))
	if start, err := decoder.ReadToken(); err != nil || start.Kind() != '{' {
		return errNotAnObject
	}
	for decoder.PeekKind() != '}' {
		name, err := decoder.ReadToken()
		if err != nil {
			return errNotAnObject
		}
		key := name.String()
		value, err := decoder.ReadValue()
		if err != nil {
			return errNotAnObject
		}
		end := int(decoder.InputOffset())
		o.set(key, document[end-len(value):end])
	}
	return nil
}

func (o *object) encode() jsontext.Value {
	size := len("{}")
	for key, value := range o.values {
		size += len(key) + len(`"":,`) + len(value)
	}
	encoded := append(make([]byte, 0, size), '{')
	for i, key := range o.keys {
		if i > 0 {
			encoded = append(encoded, ',')
		}
		// The decoder has made each key valid UTF-8.
		encoded, _ = jsontext.AppendQuote(encoded, key)
		encoded = append(append(encoded, ':'), o.values[key]...)
	}
	return append(encoded, '}')
}
