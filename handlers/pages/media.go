package pages

import (
	"io"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"

	"plughost/domain/media"
	"plughost/domain/plugin"
)

// maxScriptMedia bounds what an entry script can fetch here, since its reply is built in the host's memory.
const maxScriptMedia = 16 << 20

func (e *Endpoints) routeMedia() {
	e.router.Get("/media/{name}", e.serveMedia)
	e.router.Head("/media/{name}", e.serveMedia)
	e.handle("GET", "/gallery", e.gallery)
}

func (e *Endpoints) serveMedia(w http.ResponseWriter, r *http.Request) {
	scope := scopeOf(r)
	blob, content, err := e.Media.Open(r.Context(), scope.User, scope.Plugin, chi.URLParam(r, "name"))
	if err != nil {
		e.Edge.Fail(w, err)
		return
	}
	defer content.Close()
	if _, toScript := w.(*scriptResponse); toScript && blob.Size > maxScriptMedia {
		e.Edge.Fail(w, plugin.Errorf(plugin.CodeTooLarge, "An entry script can read media of at most %d MiB.", maxScriptMedia>>20))
		return
	}
	ServeBlob(w, r, blob, content)
}

// ServeBlob answers with media, in ranges if asked, and as nothing that can run a script.
func ServeBlob(w http.ResponseWriter, r *http.Request, blob media.Blob, content io.ReadSeeker) {
	header := w.Header()
	header.Set("Content-Type", blob.MediaType)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Content-Security-Policy", "sandbox; default-src 'none'")
	// The bytes never change, but the right to read them may.
	header.Set("Cache-Control", "private, no-cache")
	header.Set("ETag", `"`+blob.Hash+`"`)
	http.ServeContent(w, r, "", time.Time{}, content)
}

func (e *Endpoints) gallery(r request) (any, error) {
	exhibits, err := e.Media.Gallery(r.ctx, r.scope.User, r.scope.Plugin)
	type entry struct {
		Src     string `json:"src"`
		Caption string `json:"caption"`
	}
	gallery := make([]entry, len(exhibits))
	for i, exhibit := range exhibits {
		gallery[i] = entry{"/media/" + exhibit.Hash + exhibit.Ext, exhibit.Caption}
	}
	return gallery, err
}
