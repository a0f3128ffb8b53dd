package broker

import (
	"io"
	"slices"
	"strings"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// maxTextReply is where the format cuts a text reply.
const maxTextReply = 50 << 20

// passedHeaders, with the rate-limit family, are all that a plugin sees: others may hold cookies.
var passedHeaders = []string{
	"content-type", "content-length", "cache-control", "etag", "last-modified", "retry-after", "mcp-session-id", "link",
}

type fetchReply struct {
	Status    int               `json:"status"`
	Headers   map[string]string `json:"headers"`
	Body      string            `json:"body"`
	Truncated bool              `json:"truncated,omitzero"`
}

func readText(response *Response, body *replyText, credentials *setup.Redactor) (*fetchReply, error) {
	if mediaType := mediaTypeOf(response, credentials); !isText(mediaType) {
		return nil, plugin.Errorf(plugin.CodeUnsupported, "The reply (status %d) is %s, not text.", response.Status, setup.Clip(mediaType))
	}
	if _, err := io.Copy(body, io.LimitReader(response.Body, maxTextReply+1)); err != nil {
		return nil, plugin.Errorf(plugin.CodeNetwork, "The reply was cut off: %v", err)
	}
	text := credentials.Redact(strings.TrimPrefix(body.text.String(), "\uFEFF"))
	return &fetchReply{
		Status:    response.Status,
		Headers:   visibleHeaders(response, credentials),
		Body:      text[:min(len(text), maxTextReply)],
		Truncated: body.text.Len() > maxTextReply,
	}, nil
}

func visibleHeaders(response *Response, credentials *setup.Redactor) map[string]string {
	visible := map[string]string{}
	for name, value := range response.Header {
		if slices.Contains(passedHeaders, name) || strings.Contains(name, "ratelimit") || strings.Contains(name, "rate-limit") {
			visible[name] = credentials.Redact(value)
		}
	}
	return visible
}

func mediaTypeOf(response *Response, credentials *setup.Redactor) string {
	mediaType, _, _ := strings.Cut(credentials.Redact(response.Header["content-type"]), ";")
	return strings.ToLower(strings.TrimSpace(mediaType))
}

func isText(mediaType string) bool {
	return strings.HasPrefix(mediaType, "text/") || strings.HasSuffix(mediaType, "+json") || strings.HasSuffix(mediaType, "+xml") ||
		slices.Contains([]string{
			"", "application/json", "application/xml", "application/x-www-form-urlencoded", "application/javascript",
		}, mediaType)
}
