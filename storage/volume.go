package storage

import (
	"context"

	"github.com/jmoiron/sqlx"
)

// BindVolume has check see, on one node at a time, the cluster's name and whether it has had a shared volume.
// Once check has passed, it has.
func (db *DB) BindVolume(ctx context.Context, check func(cluster string, hasVolume bool) error) error {
	return db.write(ctx, func(tx *sqlx.Tx) error {
		var name string
		var hasVolume bool
		if err := tx.QueryRow(`SELECT name, has_volume FROM cluster FOR UPDATE`).Scan(&name, &hasVolume); err != nil {
			return err
		}
		if err := check(name, hasVolume); err != nil || hasVolume {
			return err
		}
		_, err := tx.Exec(`UPDATE cluster SET has_volume = TRUE`)
		return err
	})
}
