// Package format turns a package of any supported format into a plugin.Manifest.
// Nothing here writes to disk. A fault in a package is a *plugin.Error.
package format

import (
	"errors"
	"io"
	"io/fs"

	"plughost/domain/format/ghost"
	"plughost/domain/format/mcpb"
	"plughost/domain/format/mcpjson"
	"plughost/domain/format/pack"
	"plughost/domain/format/pi"
	"plughost/domain/plugin"
)

// Package is a vetted, read-only view of a package's files. It implements fs.FS.
type Package = pack.Package

// File describes one regular file of a Package.
type File = pack.File

// MaxArchiveBytes is the largest archive that any format allows.
const MaxArchiveBytes = pack.MaxArchiveBytes

// reader is one format, known by its manifest's name.
type reader struct {
	manifest   string
	read       func(fsys fs.FS, locale string) (*plugin.Manifest, error)
	check      func(pkg *Package, locale string) (*plugin.Manifest, plugin.Signature, error)
	notShipped func(name string) bool
	// claims is set where two formats' manifests have one name.
	claims func(fsys fs.FS) bool
	// programs lists the files that are executable whatever the source says.
	programs func(fsys fs.FS) []string
	// origin is unset for a format that has no archive of its own.
	origin origin
}

// The first whose manifest is there reads the package: a ghost may well ship a manifest.json for its pages.
var readers = []reader{
	{manifest: ghost.ManifestFile, read: ghost.Read, check: ghost.Check, notShipped: ghost.NotShipped, origin: origin{
		extension: ".cindy", write: (*Package).WriteArchive, refusals: ghost.Refusals, signatureFile: ghost.SignatureFile, sign: ghost.Sign,
	}},
	{manifest: mcpb.ManifestFile, read: mcpb.Read, check: mcpb.Check, notShipped: mcpb.NotShipped, claims: mcpb.Claims, programs: mcpb.Programs, origin: origin{
		extension: ".mcpb", write: (*Package).WriteArchive, refusals: mcpb.Refusals, ignoreFile: ".mcpbignore",
	}},
	{manifest: pi.ManifestFile, read: pi.Read, check: pi.Check, notShipped: pi.NotShipped, programs: pi.Programs, origin: origin{
		extension: ".piplug", write: (*Package).WriteStored, refusals: pi.Refusals, permissions: pi.DeclaredPermissions,
	}},
	{manifest: mcpjson.ManifestFile, read: mcpjson.Read, check: mcpjson.Check, notShipped: mcpjson.NotShipped},
}

func readerOf(fsys fs.FS) (reader, error) {
	for _, r := range readers {
		if _, err := fs.Lstat(fsys, r.manifest); !errors.Is(err, fs.ErrNotExist) && (r.claims == nil || r.claims(fsys)) {
			return r, nil
		}
	}
	return reader{}, plugin.Invalid(plugin.CodePackageInvalid, "This is not a plugin package", []plugin.Problem{{
		File: ghost.ManifestFile, Message: "is missing, and so is " + pi.ManifestFile + "; a package has its manifest in its top folder",
	}})
}

// Read parses the manifest of a package, with its text in the locale ("en", "zh-CN", "ja" or "ko").
// It opens only the files that the result depends on, and a damaged locale file does not fail it.
func Read(fsys fs.FS, locale string) (*plugin.Manifest, error) {
	r, err := readerOf(fsys)
	if err != nil {
		return nil, err
	}
	return plugin.Contained(func() (*plugin.Manifest, error) { return r.read(fsys, locale) })
}

// Check validates all of a package before it is installed, and returns the manifest that Read would.
func Check(pkg *Package, locale string) (*plugin.Manifest, plugin.Signature, error) {
	r, err := readerOf(pkg)
	if err != nil {
		return nil, plugin.Signature{}, err
	}
	var signature plugin.Signature
	m, err := plugin.Contained(func() (m *plugin.Manifest, err error) {
		m, signature, err = r.check(pkg, locale)
		return m, err
	})
	if err != nil {
		return nil, plugin.Signature{}, err
	}
	return m, signature, nil
}

// ToolNames lists the tools that a manifest declares, or says that the plugin will register as it runs.
func ToolNames(m *plugin.Manifest) []string {
	names := append(pi.AnnouncedTools(m.Source), mcpb.AnnouncedTools(m.Source)...)
	for _, tool := range m.Tools {
		names = append(names, tool.Name)
	}
	return names
}

// OpenArchive vets a zip, contents included. It leaves out links, the Finder's litter and a wrapper folder.
// r must stay open and unchanged while the Package is in use.
func OpenArchive(r io.ReaderAt, size int64) (*Package, error) {
	pkg, err := pack.OpenArchive(r, size)
	if err != nil {
		return nil, err
	}
	format, err := readerOf(pkg)
	if err != nil {
		return nil, err
	}
	return format.withPrograms(pkg), nil
}

func (r reader) withPrograms(pkg *Package) *Package {
	if r.programs != nil {
		pkg.MakeExecutable(r.programs(pkg))
	}
	return pkg
}

// OpenFolder vets a source folder, leaving out links and the files that an author does not ship.
func OpenFolder(fsys fs.FS) (*Package, error) {
	// Asked first, so that the wrong folder is neither walked nor blamed for its size.
	r, err := readerOf(fsys)
	if err != nil {
		return nil, err
	}
	return r.openFolder(fsys, func(string, fs.DirEntry) bool { return false })
}

func (r reader) openFolder(fsys fs.FS, alsoSkip pack.Skip) (*Package, error) {
	pkg, err := pack.OpenFolder(fsys, func(path string, entry fs.DirEntry) bool { return alsoSkip(path, entry) || r.notShipped(entry.Name()) })
	if err != nil {
		return nil, err
	}
	return r.withPrograms(pkg), nil
}

// OpenUnpacked vets a copy of a Package's files. It leaves nothing out, so a link is an error.
func OpenUnpacked(fsys fs.FS) (*Package, error) { return pack.OpenUnpacked(fsys) }
