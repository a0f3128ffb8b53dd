package rest

import "net/http"

// ApproveRoot implements ServerInterface.
func (a *API) ApproveRoot(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body RootRequest) (any, error) {
		return done(a.Files.ApproveRoot(r.Context(), tokenOf(r).User, body.Path))
	})
}

// ListDirectories implements ServerInterface.
func (a *API) ListDirectories(w http.ResponseWriter, r *http.Request, params ListDirectoriesParams) {
	listing, err := a.Files.ListFolders(tokenOf(r).User, params.Path)
	a.answer(w, http.StatusOK, DirectoryList{
		Path: listing.Path, Parent: listing.Parent, Directories: listing.Folders, Truncated: listing.Truncated,
	}, err)
}
