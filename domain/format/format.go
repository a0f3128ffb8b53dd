// Package format turns a package of any supported format into a plugin.Manifest.
// Nothing here writes to disk. A fault in a package is a *plugin.Error.
package format

import (
	"errors"
	"io"
	"io/fs"

	"plughost/domain/format/ghost"
	"plughost/domain/format/pack"
	"plughost/domain/plugin"
)

// Package is a vetted, read-only view of a package's files. It implements fs.FS.
type Package = pack.Package

// File describes one regular file of a Package.
type File = pack.File

// MaxArchiveBytes is the largest archive that any format allows.
const MaxArchiveBytes = pack.MaxArchiveBytes

// Read parses the manifest of a package, with its text in the locale ("en", "zh-CN", "ja" or "ko").
// It opens only the manifest and one locale file, and a damaged locale file does not fail it.
func Read(fsys fs.FS, locale string) (*plugin.Manifest, error) {
	m, err := ghost.Read(fsys, locale)
	if err != nil && lacksManifest(fsys) {
		return nil, noManifest()
	}
	return m, err
}

// Check validates all of a package before it is installed, and returns the manifest that Read would.
func Check(pkg *Package, locale string) (*plugin.Manifest, plugin.Signature, error) {
	if lacksManifest(pkg) {
		return nil, plugin.Signature{}, noManifest()
	}
	return ghost.Check(pkg, locale)
}

// OpenArchive vets a zip, contents included. It leaves out links, the Finder's litter and a wrapper folder.
// r must stay open and unchanged while the Package is in use.
func OpenArchive(r io.ReaderAt, size int64) (*Package, error) {
	pkg, err := pack.OpenArchive(r, size)
	if err == nil && lacksManifest(pkg) {
		return nil, noManifest()
	}
	return pkg, err
}

// OpenFolder vets a source folder, leaving out links and the files that an author does not ship.
func OpenFolder(fsys fs.FS) (*Package, error) {
	// Asked first, so that the wrong folder is neither walked nor blamed for its size.
	if lacksManifest(fsys) {
		return nil, noManifest()
	}
	return pack.OpenFolder(fsys, ghost.NotShipped)
}

// OpenUnpacked vets a copy of a Package's files. It leaves nothing out, so a link is an error.
func OpenUnpacked(fsys fs.FS) (*Package, error) { return pack.OpenUnpacked(fsys) }

func lacksManifest(fsys fs.FS) bool {
	_, err := fs.Lstat(fsys, ghost.ManifestFile)
	return errors.Is(err, fs.ErrNotExist)
}

func noManifest() error {
	return plugin.Invalid(plugin.CodePackageInvalid, "This is not a plugin package", []plugin.Problem{{
		File: ghost.ManifestFile, Message: "is missing; a package has its manifest in its top folder",
	}})
}
