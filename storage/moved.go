package storage

import (
	"context"
	"fmt"
	"slices"

	"github.com/jmoiron/sqlx"

	"plughost/domain/permission"
)

// Moved is what a database that came from another machine said of that machine.
type Moved struct {
	// Watched holds the plugins that were reloaded from a folder, and no longer are.
	Watched []string
	// Paths holds the files and folders that the owner's choices name. They are kept.
	Paths []string
}

// Arrive checks a database that came from elsewhere, and drops what holds only where it was: sign-ins under way,
// and watched folders, from which code would be loaded unreviewed whoever owns that path here.
func (db *DB) Arrive(ctx context.Context) (moved Moved, err error) {
	if err := (&Stored{db: db}).Verify(ctx); err != nil {
		return moved, fmt.Errorf("check the database: %w", err)
	}
	records, err := db.Plugins(ctx)
	if err != nil {
		return moved, err
	}
	err = db.reader.SelectContext(ctx, &moved.Paths, `SELECT subject FROM grants WHERE kind IN (?, ?)`, permission.GrantRoot, permission.GrantDisabledIn)
	if err != nil {
		return moved, err
	}
	for _, r := range records {
		moved.Paths = slices.Concat(moved.Paths, r.Sandbox.Read, r.Sandbox.Write, r.Sandbox.Sockets)
		if r.DevPath != "" {
			moved.Watched = append(moved.Watched, r.ID)
		}
	}
	slices.Sort(moved.Paths)
	moved.Paths = slices.Compact(moved.Paths)
	return moved, db.write(ctx, func(tx *sqlx.Tx) error {
		if _, err := tx.Exec(`UPDATE plugins SET dev_path = ''`); err != nil {
			return err
		}
		_, err := tx.Exec(`DELETE FROM oauth_flows`)
		return err
	})
}
