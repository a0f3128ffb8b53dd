package pages

import (
	"bufio"
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"plughost/domain/plugin"
)

const (
	scriptPath       = hostPrefix + "page.js"
	bridgeScriptPath = hostPrefix + "bridge.js"
)

var (
	//go:embed injected/page.js
	pageScript string
	//go:embed injected/theme.css
	themeStyle string
	//go:embed injected/bridge.js
	bridgeScript string
	//go:embed injected/storage.js
	storageScript string
	//go:embed injected/bridged.css
	bridgedStyle string
)

func serveScript(w http.ResponseWriter, script string) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	_, _ = io.WriteString(w, script)
}

// serveDocument answers for a package file that may load others, and reports whether it has.
func (s *Sites) serveDocument(w http.ResponseWriter, v visit) bool {
	p, name := v.scope.Plugin, strings.TrimPrefix(v.URL.Path, "/")
	extension := strings.ToLower(path.Ext(name))
	isPage := extension == ".html" || extension == ".htm" || declaresPage(p.Manifest, name)
	if v.Method != http.MethodGet || (!isPage && extension != ".css" && extension != ".js" && extension != ".mjs") {
		return false
	}
	if info, err := fs.Stat(p.Files, name); err != nil || info.IsDir() {
		return false
	}
	if v.URL.Query().Get(capabilityParam) == "" {
		// This file's address will be the Referer of what it loads in turn.
		w.Header().Set("Location", v.lease.address(v.URL.Path, v.URL.RawQuery))
		w.WriteHeader(http.StatusTemporaryRedirect)
		return true
	}
	// A page that a script fetches is a template, and stays as it is.
	if !isPage || cmp.Or(v.Header.Get("Sec-Fetch-Mode"), "navigate") != "navigate" {
		return false
	}
	file, err := p.Files.Open(name)
	if err != nil {
		s.edge.Fail(w, err)
		return true
	}
	defer file.Close()
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	additions, socket := additionsFor(v)
	// An error here is a browser that has left.
	_ = inject(w, file, additions, socket)
	return true
}

// additionsFor returns what starts a page's head, and the address of its bridge if it has one.
func additionsFor(v visit) (markup, socket string) {
	const shared = `<style>%s:where(:root){color-scheme:%s}</style><script src="%s" data-console="%s" %s></script>`
	theme, console := v.lease.wanted.Theme, html.EscapeString(v.lease.console)
	scheme := cmp.Or(theme, "light dark")
	if !v.bridged {
		return fmt.Sprintf(shared, themeStyle, scheme, scriptPath, console, "data-channels"), ""
	}
	markup = fmt.Sprintf(shared+`<script src="%s" data-console="%s" data-theme="%s"></script>`,
		bridgedStyle, scheme, scriptPath, console, "", bridgeScriptPath, console, theme)
	return markup, strings.Replace(v.lease.origin.String(), "http", "ws", 1) + bridgePath
}

func declaresPage(m *plugin.Manifest, name string) bool {
	return (m.SettingsPage != nil && m.SettingsPage.Path == name) || (m.Panel != nil && m.Panel.Path == name) ||
		slices.ContainsFunc(m.Views, func(view plugin.View) bool { return view.Path == name })
}

// inject copies a page with additions at the start of its head. It leaves out only a referrer policy, which could
// keep the page from showing its capability, and changes only a content policy, which could keep it from its socket.
func inject(to io.Writer, page io.Reader, additions, socket string) error {
	out, tokens := bufio.NewWriter(to), html.NewTokenizer(page)
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw()) // Token rewrites these bytes.
		token := tokens.Token()
		if !precedesHead(token) {
			_, _ = out.WriteString(additions)
			additions = ""
		}
		if socket != "" && admitSocket(&token, socket) {
			raw = token.String()
		}
		if !isMeta(token, "name", "referrer") {
			_, _ = out.WriteString(raw)
		}
		if kind == html.ErrorToken {
			if err := tokens.Err(); !errors.Is(err, io.EOF) {
				return err
			}
			return out.Flush()
		}
	}
}

// precedesHead is true of what must stay first: anything before the doctype would put the page in quirks mode.
func precedesHead(token html.Token) bool {
	switch token.Type {
	case html.DoctypeToken, html.CommentToken:
		return true
	case html.TextToken:
		return strings.Trim(token.Data, "\uFEFF \t\n\f\r") == ""
	case html.StartTagToken:
		return token.DataAtom == atom.Html || token.DataAtom == atom.Head
	default:
		return false
	}
}

// admitSocket reports whether the token is a content policy of the page's own, which it then opens to the socket.
func admitSocket(token *html.Token, socket string) bool {
	if !isMeta(*token, "http-equiv", "Content-Security-Policy") {
		return false
	}
	for i, a := range token.Attr {
		if a.Key == "content" {
			token.Attr[i].Val = withConnectSource(a.Val, socket)
		}
	}
	return true
}

func isMeta(token html.Token, key, value string) bool {
	return token.DataAtom == atom.Meta && slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
		return a.Key == key && strings.EqualFold(a.Val, value)
	})
}
