package broker

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"plughost/domain/plugin"
)

// The format's limits on a request.
const (
	maxURLLength      = 2048
	maxHeaders        = 16
	maxHeaderName     = 64
	maxHeaderValue    = 2048
	maxRequestBody    = 256 << 10
	minFetchTimeout   = time.Second
	usualFetchTimeout = 30 * time.Second
	maxFetchTimeout   = time.Minute
	// A transfer is an upload or a download.
	usualTransferTimeout = 2 * time.Minute
	maxTransferTimeout   = 5 * time.Minute
	maxFilename          = 128
	maxLabel             = 200
)

// connectionHeaders are set by the host or not at all. Compression is among them because a reply
// must be plain text for a script to read it, and for a credential that it repeats to be found.
var connectionHeaders = []string{
	"host", "connection", "content-length", "transfer-encoding", "upgrade", "accept-encoding", "te", "trailer", "keep-alive", "expect",
}

// identityHeaders are also the host's own, for a plugin whose credentials it holds.
var identityHeaders = []string{"authorization", "cookie", "set-cookie", "origin", "referer"}

type fetchInput struct {
	URL         string            `json:"url"`
	Method      string            `json:"method"`
	Headers     map[string]string `json:"headers"`
	Body        *string           `json:"body"`
	TimeoutMs   *float64          `json:"timeoutMs"`
	AuthAccount string            `json:"authAccount"`
	CallID      string            `json:"callId"`
	As          string            `json:"as"`
	Label       string            `json:"label"`
	SaveTo      *saveToInput      `json:"saveTo"`
	Upload      *uploadInput      `json:"upload"`
	UploadDir   *uploadDirInput   `json:"uploadDir"`
}

type saveToInput struct {
	Token    string `json:"token"`
	Filename string `json:"filename"`
}

func (in *fetchInput) uploads() bool   { return in.Upload != nil || in.UploadDir != nil }
func (in *fetchInput) downloads() bool { return in.As == "media" || in.As == "file" }

func (in *fetchInput) timeout() time.Duration {
	usual, longest := usualFetchTimeout, maxFetchTimeout
	if in.uploads() || in.downloads() {
		usual, longest = usualTransferTimeout, maxTransferTimeout
	}
	if in.TimeoutMs == nil {
		return usual
	}
	milliseconds := min(max(*in.TimeoutMs, float64(minFetchTimeout.Milliseconds())), float64(longest.Milliseconds()))
	return time.Duration(milliseconds) * time.Millisecond
}

func (in *fetchInput) request(m *plugin.Manifest) (Request, error) {
	request := Request{Method: cmp.Or(in.Method, "GET"), Header: map[string]string{}}
	if err := in.checkTransfer(); err != nil {
		return request, err
	}
	switch {
	case !slices.Contains([]string{"GET", "POST", "PUT", "PATCH", "DELETE"}, request.Method):
		return request, invalid("method must be GET, POST, PUT, PATCH or DELETE.")
	case len(in.URL) > maxURLLength*3 || len([]rune(in.URL)) > maxURLLength:
		return request, invalid("url is longer than %d characters.", maxURLLength)
	case len(in.Headers) > maxHeaders:
		return request, invalid("A request may have at most %d headers.", maxHeaders)
	case in.Body != nil && request.Method == "GET":
		return request, invalid("A GET request cannot have a body.")
	case in.Body != nil && len(*in.Body) > maxRequestBody:
		return request, plugin.Errorf(plugin.CodeTooLarge, "body is larger than %d KiB.", maxRequestBody>>10)
	case in.Body != nil:
		request.Body = *in.Body
	}
	var err error
	if request.URL, err = url.Parse(in.URL); err != nil || request.URL.Host == "" {
		return request, invalid("url is not an absolute URL.")
	}
	request.URL.Host = strings.ToLower(request.URL.Host)
	request.URL.RawQuery = escapeLikeBrowser(request.URL.RawQuery)
	for name, value := range in.Headers {
		name = strings.ToLower(name)
		if name == "" || len(name) > maxHeaderName || strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") != "" {
			return request, invalid("A header's name must be 1 to %d letters, digits and hyphens.", maxHeaderName)
		}
		if len(value) > maxHeaderValue || !oneLine(value) {
			return request, invalid("The header %s must be one line of at most %d characters.", name, maxHeaderValue)
		}
		if !reserved(m, name) {
			request.Header[name] = value
		}
	}
	return request, nil
}

func (in *fetchInput) checkTransfer() error {
	switch {
	case cmp.Or(in.As, "text") != "text" && !in.downloads():
		return invalid("as must be text, media or file.")
	case (in.As == "file") != (in.SaveTo != nil):
		return invalid(`saveTo and as: "file" go together.`)
	case in.SaveTo != nil && utf8.RuneCountInString(in.SaveTo.Filename) > maxFilename:
		return invalid("saveTo.filename is longer than %d characters.", maxFilename)
	case utf8.RuneCountInString(in.Label) > maxLabel:
		return invalid("label is longer than %d characters.", maxLabel)
	case in.uploads() && in.Method != "POST":
		return invalid("An upload's method must be POST.")
	case in.uploads() && (in.Body != nil || in.As == "media" || (in.Upload != nil && in.UploadDir != nil)):
		return invalid(`An upload cannot go with a body, another upload or as: "media".`)
	}
	return nil
}

// escapeLikeBrowser encodes what scripts leave raw in a query; net/url would send it as it is.
func escapeLikeBrowser(query string) string {
	var escaped strings.Builder
	for _, r := range query {
		if r > unicode.MaxASCII || strings.ContainsRune(` "<>`, r) {
			escaped.WriteString(url.PathEscape(string(r)))
		} else {
			escaped.WriteRune(r)
		}
	}
	return escaped.String()
}

func oneLine(value string) bool {
	return !strings.ContainsFunc(value, func(r rune) bool { return unicode.IsControl(r) && r != '\t' })
}

func ofTheConnection(header string) bool {
	return slices.Contains(connectionHeaders, header) || strings.HasPrefix(header, "proxy-")
}

func reserved(m *plugin.Manifest, header string) bool {
	return ofTheConnection(header) || slices.Contains(identityHeaders, header) || strings.HasPrefix(header, "sec-") ||
		slices.ContainsFunc(m.Credentials, func(c plugin.Credential) bool { return c.Inject != nil && strings.EqualFold(c.Inject.Header, header) })
}
