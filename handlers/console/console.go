// Package console serves the pages that a person opens: the console, the API reference and the end of a sign-in.
package console

import (
	"compress/gzip"
	"io/fs"
	"net/http"

	"github.com/go-chi/chi/v5"
	"github.com/go-chi/chi/v5/middleware"
)

// policy keeps the console from loading anything foreign, and from being framed by a page that wants its clicks.
const policy = "default-src 'self'; img-src 'self' data: blob:; frame-ancestors 'none'; base-uri 'none'; form-action 'self'"

// SignInCallback is the redirect URI that the team's provider must know, under the public URL.
const SignInCallback = "/sign-in/callback"

// pages maps each path that the console's own router knows to its file.
var pages = map[string]string{
	"/":                          "index.html",
	"/sign-in":                   "index.html",
	SignInCallback:               "index.html",
	"/members":                   "index.html",
	"/plugins":                   "index.html",
	"/market":                    "index.html",
	"/activity":                  "index.html",
	"/sessions":                  "index.html",
	"/connected":                 "index.html",
	"/setup/{id}":                "index.html",
	"/approve/{id}":              "index.html",
	"/plugins/{id}":              "index.html",
	"/plugins/{id}/{page}":       "index.html",
	"/plugins/{id}/views/{view}": "index.html",
	"/settings":                  "index.html",
	"/settings/{page}":           "index.html",
	"/oauth/authorize":           "consent.html",
	"/docs":                      "docs.html",
}

// Mount serves the built console from files. frameSources names the origins of plugins' pages.
func Mount(router chi.Router, files fs.FS, frameSources string) error {
	router = router.With(middleware.Compress(gzip.DefaultCompression))
	serve := func(pattern, name, cacheControl string) {
		handler := func(w http.ResponseWriter, r *http.Request) {
			secure(w, policy+"; frame-src "+frameSources)
			w.Header().Set("Cache-Control", cacheControl)
			// A range of the file is no range of its compressed form.
			r.Header.Del("Range")
			http.ServeFileFS(w, r, files, name)
		}
		router.Get(pattern, handler)
		router.Head(pattern, handler)
	}
	for pattern, name := range pages {
		serve(pattern, name, "no-cache")
	}
	return fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir():
		case entry.Name() == name:
			serve("/"+name, name, "no-cache")
		default:
			// The names of assets hold a hash of their content.
			serve("/"+name, name, "public, max-age=31536000, immutable")
		}
		return err
	})
}

func secure(w http.ResponseWriter, contentPolicy string) {
	w.Header().Set("Content-Security-Policy", contentPolicy)
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Referrer-Policy", "no-referrer")
}
