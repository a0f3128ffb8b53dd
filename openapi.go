// Package plughost holds the REST contract, from which the server's types and the console's client are generated.
package plughost

import _ "embed"

// OpenAPI is the contract, as served at /openapi.yaml.
//
//go:embed openapi.yaml
var OpenAPI []byte
