package harness

import (
	"bytes"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// The places that are not files.
const (
	InReplies = "a response, event or command's output"
	InLog     = "the log"
)

// escapeDepth is JSON within JSON within a reply.
const escapeDepth = 3

// AssertNoLeak fails the test if Leaks finds a secret.
func (h *Host) AssertNoLeak(secrets ...string) {
	h.t.Helper()
	for _, leak := range h.Leaks(secrets...) {
		h.t.Errorf("%q is in %s: %q", leak.Secret, leak.Place, leak.Excerpt)
	}
}

// Leak is a secret where it was found. A file's Place is its path from the data directory.
type Leak struct{ Secret, Place, Excerpt string }

// Leaks searches every response, event and command's output so far, the log, and the name and content of each file in
// the data directory. It undoes escapes where the product lists them, so that the two do not share a blind spot.
func (h *Host) Leaks(secrets ...string) (leaks []Leak) {
	h.t.Helper()
	places := map[string][]byte{InReplies: []byte(h.seen.String()), InLog: []byte(h.Log())}
	Must(h.t, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			name, _ := filepath.Rel(h.Dir, path)
			content, _ := os.ReadFile(path)
			places[name] = append(content, "\n"+name...)
		}
		if os.IsNotExist(err) { // a process's temporary folder has just gone
			return nil
		}
		return err
	}))
	for _, place := range slices.Sorted(maps.Keys(places)) {
		views := [][]byte{places[place]}
		for range escapeDepth {
			last := views[len(views)-1]
			if next := unescape(last); len(next) < len(last) {
				views = append(views, next)
			}
		}
		for _, secret := range secrets {
			if excerpt := find(views, secret); excerpt != "" {
				leaks = append(leaks, Leak{secret, place, excerpt})
			}
		}
	}
	return leaks
}

// Note adds text that reached a user in some other way to what Leaks searches.
func (h *Host) Note(texts ...string) { _, _ = fmt.Fprintln(&h.seen, strings.Join(texts, "\n")) }

func find(views [][]byte, secret string) (excerpt string) {
	const margin = 120
	inHex := hex.EncodeToString([]byte(secret))
	forms := []string{secret, strings.ReplaceAll(secret, " ", "+"), inHex, strings.ToUpper(inHex)}
	// Base64 takes three bytes at a time, from wherever the encoded text began: Basic authentication's, for one.
	for skipped := range min(3, len(secret)) {
		groups := []byte(secret[skipped : len(secret)-(len(secret)-skipped)%3])
		forms = append(forms, base64.StdEncoding.EncodeToString(groups), base64.URLEncoding.EncodeToString(groups))
	}
	// Fewer characters than this turn up by chance in sealed data.
	const shortest = 8
	forms = slices.DeleteFunc(slices.Compact(forms), func(form string) bool { return len(form) < shortest && form != secret })
	for _, view := range views {
		for _, form := range forms {
			if at := bytes.Index(view, []byte(form)); at >= 0 {
				return string(view[max(0, at-margin):min(len(view), at+len(form)+margin)])
			}
		}
	}
	return ""
}

// unescape undoes one layer of JSON's and URLs' escapes.
func unescape(text []byte) []byte {
	plain := make([]byte, 0, len(text))
	for {
		at := bytes.IndexAny(text, `\%`)
		if at < 0 || at == len(text)-1 {
			return append(plain, text...)
		}
		plain, text = append(plain, text[:at]...), text[at:]
		number := func(from, to int) (uint64, bool) {
			n, err := strconv.ParseUint(string(text[from:min(to, len(text))]), 16, 16)
			return n, err == nil && to <= len(text)
		}
		if n, ok := number(1, 3); ok && text[0] == '%' {
			plain, text = append(plain, byte(n)), text[3:]
		} else if n, ok := number(2, 6); ok && string(text[:2]) == `\u` {
			plain, text = utf8.AppendRune(plain, rune(n)), text[6:]
		} else if i := strings.IndexByte(`"\/nrt`, text[1]); i >= 0 && text[0] == '\\' {
			plain, text = append(plain, "\"\\/\n\r\t"[i]), text[2:]
		} else {
			plain, text = append(plain, text[0]), text[1:]
		}
	}
}
