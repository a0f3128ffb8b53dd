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

const scriptPath = hostPrefix + "page.js"

var (
	//go:embed injected/page.js
	pageScript string
	//go:embed injected/theme.css
	themeStyle string
)

func serveScript(w http.ResponseWriter) {
	w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
	_, _ = io.WriteString(w, pageScript)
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
	additions := fmt.Sprintf(`<style>%s:where(:root){color-scheme:%s}</style><script src="%s" data-console="%s"></script>`,
		themeStyle, cmp.Or(v.lease.theme, "light dark"), scriptPath, html.EscapeString(v.lease.console))
	// An error here is a browser that has left.
	_ = inject(w, file, additions)
	return true
}

func declaresPage(m *plugin.Manifest, name string) bool {
	return (m.SettingsPage != nil && m.SettingsPage.Path == name) || (m.Panel != nil && m.Panel.Path == name)
}

// inject copies a page with additions at the start of its head. It leaves out only a referrer policy,
// which could keep the page from showing its capability.
func inject(to io.Writer, page io.Reader, additions string) error {
	out, tokens := bufio.NewWriter(to), html.NewTokenizer(page)
	for {
		kind := tokens.Next()
		raw := string(tokens.Raw()) // Token rewrites these bytes.
		token := tokens.Token()
		if !precedesHead(token) {
			_, _ = out.WriteString(additions)
			additions = ""
		}
		if !setsReferrerPolicy(token) {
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

func setsReferrerPolicy(token html.Token) bool {
	return token.DataAtom == atom.Meta && slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
		return a.Key == "name" && strings.EqualFold(a.Val, "referrer")
	})
}
