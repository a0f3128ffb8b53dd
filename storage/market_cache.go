package storage

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/market"
)

// Catalogues implements market.Cache with a file for each, since megabytes in the database would hold up its one writer.
// A file's modification time is when its provider was last read.
type Catalogues struct{ Dir string }

func (c Catalogues) path(providerID string) string {
	return filepath.Join(c.Dir, providerID+".json")
}

// Load implements market.Cache.
func (c Catalogues) Load(providerID string) (*market.Catalogue, time.Time, error) {
	info, err := os.Stat(c.path(providerID))
	if err != nil {
		return nil, time.Time{}, unlessAbsent(err)
	}
	encoded, err := os.ReadFile(c.path(providerID))
	if err != nil {
		return nil, time.Time{}, err
	}
	var catalogue market.Catalogue
	if err := json.Unmarshal(encoded, &catalogue); err != nil {
		return nil, time.Time{}, err
	}
	return &catalogue, info.ModTime().UTC(), nil
}

// Save implements market.Cache. It does not sync: a file that a power cut damages is fetched again.
func (c Catalogues) Save(providerID string, catalogue *market.Catalogue) error {
	if err := os.MkdirAll(c.Dir, 0o700); err != nil {
		return err
	}
	path := c.path(providerID)
	file, err := os.OpenFile(path+".new", os.O_CREATE|os.O_WRONLY|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(json.MarshalWrite(file, catalogue, jsontext.AllowInvalidUTF8(true)), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// Touch implements market.Cache.
func (c Catalogues) Touch(providerID string) error {
	return os.Chtimes(c.path(providerID), time.Time{}, time.Now())
}

// Delete implements market.Cache.
func (c Catalogues) Delete(providerID string) error {
	return unlessAbsent(os.Remove(c.path(providerID)))
}

func unlessAbsent(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
