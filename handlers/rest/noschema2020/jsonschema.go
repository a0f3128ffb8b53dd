// Package jsonschema keeps the library of that name out of the binary, through a replace in go.mod.
//
// kin-openapi imports it for OpenAPI 3.1 alone. openapi.yaml is 3.0, which kin-openapi validates by
// itself, yet the library compiles five meta-schemas as it is initialised: 4 ms and 1.7 MB in every
// worker, launcher and command. Here are only the names that kin-openapi needs to build. Remove this
// module and the replace if the document moves to 3.1, or once the library initialises lazily.
package jsonschema

const leftOut = "JSON Schema 2020-12 is left out of this build: see handlers/rest/noschema2020"

// NewCompiler is the way in to all the rest. It panics, since kin-openapi would answer an error by
// validating with fewer rules.
func NewCompiler() *Compiler { panic(leftOut) }

// Draft2020 is never read.
var Draft2020 any

// These are never made.
type (
	Compiler struct {
		DefaultDraft   func(any)
		AddResource    func(string, any) error
		Compile        func(string) (*Schema, error)
		RegisterFormat func(*Format)
		AssertFormat   func()
	}
	Schema struct{ Validate func(any) error }
	Format struct {
		Name     string
		Validate func(any) error
	}
	ErrorKind       interface{ KeywordPath() []string }
	ValidationError struct {
		error
		SchemaURL        string
		InstanceLocation []string
		ErrorKind        ErrorKind
		Causes           []*ValidationError
	}
)
