// Package kind has the names that kin-openapi needs to build; see the parent package.
package kind

import "github.com/santhosh-tekuri/jsonschema/v6"

// These are never made.
type (
	Schema    struct{ jsonschema.ErrorKind }
	Group     struct{ jsonschema.ErrorKind }
	Reference struct{ jsonschema.ErrorKind }
)
