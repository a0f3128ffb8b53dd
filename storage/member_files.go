package storage

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"

	"github.com/jmoiron/sqlx"

	"plughost/domain/files"
	"plughost/domain/plugin"
)

// MemberFiles erases what a removed member has outside the database.
type MemberFiles struct {
	DB     *DB
	Media  *Media
	Data   *PluginData
	Native *NativeData
	Trash  *Trash
}

// oweErasure is part of a removal, so that a host that ends before the files have gone erases them at its next start.
func oweErasure(tx *sqlx.Tx, user plugin.UserID) error {
	_, err := tx.Exec(`INSERT INTO file_erasures (owner) VALUES (?) ON CONFLICT DO NOTHING`, user)
	return err
}

// EraseOwed finishes the erasures that were interrupted, or failed.
func (f *MemberFiles) EraseOwed(ctx context.Context) error {
	var owed []plugin.UserID
	err := f.DB.reader.SelectContext(ctx, &owed, `SELECT owner FROM file_erasures`)
	for _, user := range owed {
		err = errors.Join(err, f.Erase(ctx, user))
	}
	return err
}

// Erase comes after the user's rows and this node's processes of theirs have gone. Several nodes may run it at once.
func (f *MemberFiles) Erase(ctx context.Context, user plugin.UserID) error {
	err := errors.Join(f.Data.erase(user), eraseFoldersOf(f.Native.Dir, user), Erase(f.Trash.binOf(user)), f.Media.Sweep(ctx))
	if err != nil {
		return err
	}
	return f.DB.exec(ctx, nil, `DELETE FROM file_erasures WHERE owner = ?`, user)
}

func (d *PluginData) erase(user plugin.UserID) error {
	// This waits for a write under way. The erasing itself holds up nobody else's.
	d.sweeping.Lock()
	maps.DeleteFunc(d.areas, func(holder files.Holder, _ *dataArea) bool { return holder.User == user })
	d.sweeping.Unlock()
	return eraseFoldersOf(d.root.Name(), user)
}

func eraseFoldersOf(dir string, user plugin.UserID) error {
	installations, err := os.ReadDir(dir)
	for _, entry := range installations {
		if entry.IsDir() {
			err = errors.Join(err, Erase(filepath.Join(dir, dataFolder(files.Holder{Installation: entry.Name(), User: user}))))
		}
	}
	if installations == nil {
		return unlessAbsent(err)
	}
	return err
}
