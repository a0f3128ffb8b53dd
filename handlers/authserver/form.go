package authserver

import (
	"errors"
	"mime"
	"net/http"
	"net/url"
	"strings"

	"plughost/domain/plugin"
	"plughost/handlers/edge"
)

// readForm gives the library the body's parameters alone. It would take a credential from the query too, which proxies log.
func (s *Server) readForm(w http.ResponseWriter, r *http.Request) error {
	if err := s.Edge.RequirePrivate(r); err != nil {
		return err
	}
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/x-www-form-urlencoded" {
		return plugin.Errorf(plugin.CodeInvalidRequest, "The body must be application/x-www-form-urlencoded.")
	}
	body, err := edge.ReadText(w, r, maxBody)
	if err != nil {
		return err
	}
	r.Form, err = parseOnce(body.String())
	r.PostForm = r.Form
	return err
}

// parseOnce refuses a repeated parameter, of which two readers might each take another. RFC 8707 lets resource repeat.
func parseOnce(encoded string) (url.Values, error) {
	form, err := url.ParseQuery(encoded)
	if err != nil {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "The parameters are not URL-encoded.")
	}
	for name, values := range form {
		if len(values) > 1 && name != "resource" {
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "The parameter %.50q appears twice.", name)
		}
		// OAuth's names are all in lower case, but the library's decoder would read this one as one of them.
		if name != strings.ToLower(name) {
			delete(form, name)
		}
	}
	return form, nil
}

// describe words an error within the characters that RFC 6749 allows an error_description.
func describe(err error) string {
	text := err.Error()
	if coded, is := errors.AsType[*plugin.Error](err); is {
		text = coded.Message
	}
	return strings.Map(func(c rune) rune {
		switch {
		case c == '"':
			return '\''
		case c < ' ' || c > '~' || c == '\\':
			return '?'
		}
		return c
	}, text)
}
