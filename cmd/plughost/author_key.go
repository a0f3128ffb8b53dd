package main

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"plughost/domain/format"
	"plughost/domain/format/catalogjson"
	"plughost/domain/format/signing"
	"plughost/server/datadir"
)

// publisherKeyFile lies in the data directory, which no plugin can reach.
const publisherKeyFile = datadir.PublisherKey

// signingKey reads the key at the path, or the default one, and makes it first if there is none.
func (p publisher) signingKey(path string) (ed25519.PrivateKey, error) {
	if path == "" && p.dataDir == "" {
		return nil, errors.New("there is no data directory to keep a key in; give --key")
	} else if path == "" {
		path = filepath.Join(p.dataDir, publisherKeyFile)
	}
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	if err := refuseSharedFolder(path); err != nil {
		return nil, err
	}
	if _, err = readBounded(path, maxSmallFileBytes); errors.Is(err, fs.ErrNotExist) {
		err = createKey(path)
	}
	if err != nil {
		return nil, err
	}
	text, err := datadir.Dir(filepath.Dir(path)).ReadPrivate(filepath.Base(path))
	if err != nil {
		return nil, err
	}
	key, err := signing.ParseKey([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("%s %w", path, err)
	}
	return key, nil
}

// refuseSharedFolder keeps a key out of the folders that an author hands to others.
func refuseSharedFolder(path string) error {
	for folder := range foldersAbove(path) {
		if _, err := format.Read(os.DirFS(folder), "en"); err == nil {
			return fmt.Errorf("%s lies in the plugin's folder %s, with which it could be shared; keep the key outside", path, folder)
		}
		if format.IsMarketIndex(os.DirFS(folder), catalogjson.FileName) {
			return fmt.Errorf("%s lies in the market's folder %s, with which it would be published; keep the key outside", path, folder)
		}
	}
	return nil
}

func createKey(path string) error {
	text, err := signing.NewKey()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err = errors.Join(err, draft.Sync(), draft.Close()); err != nil {
		return err
	}
	// A link, unlike a rename, leaves alone the key of a command that got there first.
	if err = os.Link(draft.Name(), path); errors.Is(err, fs.ErrExist) {
		return nil
	} else if err == nil {
		fmt.Fprintf(os.Stderr, "Made a new signing key, %s. Back it up: hosts refuse an update that is signed with another.\n", path)
	}
	return err
}
