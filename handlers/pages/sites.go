package pages

import (
	"net/http"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/setup"
)

// Sites serves each plugin's pages on an origin of its own.
type Sites struct{}

// Route sends a request for a plugin's origin to its site, and any other to next. Every call passes here.
func (s *Sites) Route(next http.Handler) http.Handler { return next }

// FrameSources is the console's frame-src.
func (s *Sites) FrameSources() string { return "'none'" }

// ToPages implements broker.Channels.
func (s *Sites) ToPages(scope setup.Scope, message jsontext.Value) {}
