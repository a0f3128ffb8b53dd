package jsondoc

import (
	"errors"
	"io/fs"

	"plughost/domain/plugin"
)

// maxManifestBytes is several times what the largest real manifest takes.
const maxManifestBytes = 256 << 10

// ReadManifest parses a package's manifest. It fails only if the file cannot be had; other problems stay in the report.
func (r *Report) ReadManifest(fsys fs.FS, name string) (*Value, error) {
	text, err := ReadText(fsys, name, maxManifestBytes)
	if err == nil {
		return r.Parse(name, text), nil
	}
	r.Filef(name, "%v", err)
	if errors.Is(err, ErrTooLarge) {
		return nil, r.Err(plugin.CodeTooLarge, "The manifest is too large")
	}
	return nil, r.ManifestErr()
}

// ManifestErr is Err for the problems of a manifest and of the files that it names.
func (r *Report) ManifestErr() error {
	return r.Err(plugin.CodeManifestInvalid, "The plugin is not valid")
}
