package rest

import (
	"context"
	"io"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"

	"plughost/domain/format"
	"plughost/domain/market"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/handlers/edge"
)

// Downloader gets the package at a URL that the owner gave, and names the URL's origin. sha256 may be empty.
type Downloader interface {
	Download(ctx context.Context, url, sha256 string) (download *market.Download, origin string, err error)
}

// InstallPlugin implements ServerInterface.
func (a *API) InstallPlugin(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(body InstallRequest) (any, error) {
		install := registry.Install{Source: registry.SourceLocal, Digest: body.Digest, Replace: body.Replace, Approval: body.Approval, NoGrants: body.NoGrants}
		var err error
		switch {
		case len(slices.DeleteFunc([]string{body.Path, body.Example, body.URL}, func(given string) bool { return given == "" })) != 1:
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "Give either path or example or url.")
		case body.URL != "":
			var download *market.Download
			if download, install.Source, err = a.Downloader.Download(r.Context(), body.URL, body.Sha256); err == nil {
				defer download.Close()
				install.Package = download.Package
			}
		case body.Sha256 != "":
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "sha256 goes only with url.")
		case body.Example != "":
			install.Source = registry.SourceBundled
			install.Package, err = a.openExample(body.Example)
		case !filepath.IsAbs(body.Path):
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "path must be absolute.")
		default:
			if err := registry.RefuseDataDir(body.Path, a.Dev.DataDir); err != nil {
				return nil, err
			}
			var source io.Closer
			if install.Package, source, err = format.OpenPath(body.Path); err == nil {
				defer source.Close()
			}
		}
		if err != nil {
			return nil, err
		}
		return a.install(r, install)
	})
}

// InstallPackage implements ServerInterface.
func (a *API) InstallPackage(w http.ResponseWriter, r *http.Request, params InstallPackageParams) {
	withBody(a, w, r, http.StatusOK, func(none) (any, error) {
		if !slices.Contains([]Approval{"", plugin.ApprovalAllow, plugin.ApprovalAsk}, params.Approval) {
			return nil, plugin.Errorf(plugin.CodeInvalidRequest, "approval must be allow or ask.")
		}
		body, err := edge.Upload(w, r, format.MaxArchiveBytes)
		if err != nil {
			return nil, err
		}
		upload, err := os.CreateTemp(a.TempDir, "upload-")
		if err != nil {
			return nil, err
		}
		defer os.Remove(upload.Name())
		defer upload.Close()
		size, err := io.Copy(upload, body)
		if err != nil {
			return nil, err
		}
		pkg, err := format.OpenArchive(upload, size)
		if err != nil {
			return nil, err
		}
		return a.install(r, registry.Install{
			Package: pkg, Source: registry.SourceLocal, Digest: params.Digest, Replace: params.Replace, Approval: params.Approval, NoGrants: params.NoGrants,
		})
	})
}

func (a *API) install(r *http.Request, install registry.Install) (any, error) {
	install.User, install.Offer = tokenOf(r).User, a.Importer.Folders.Offer
	p, err := a.Registry.Install(r.Context(), install)
	return a.detail(r, p, err)
}

func (a *API) openExample(id string) (*format.Package, error) {
	if _, err := fs.Stat(a.Examples, id); err != nil || id == "." {
		return nil, plugin.Errorf(plugin.CodeNotFound, "No plugin with the id %.80q is bundled.", id)
	}
	folder, err := fs.Sub(a.Examples, id)
	if err != nil {
		return nil, err
	}
	return format.OpenFolder(folder)
}

// ListExamples implements ServerInterface.
func (a *API) ListExamples(w http.ResponseWriter, r *http.Request) {
	withBody(a, w, r, http.StatusOK, func(none) (any, error) {
		folders, err := fs.ReadDir(a.Examples, ".")
		if err != nil {
			return nil, err
		}
		var list ExampleList
		for _, folder := range folders {
			pkg, err := a.openExample(folder.Name())
			if err != nil {
				return nil, err
			}
			review, err := a.Registry.Review(pkg, registry.SourceBundled)
			if err != nil {
				return nil, err
			}
			list.Examples = append(list.Examples, *review)
		}
		return list, nil
	})
}
