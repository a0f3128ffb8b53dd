package storage

import "context"

// Ping reads a row, since a driver's own ping touches no file.
func (db *DB) Ping(ctx context.Context) error {
	var revision int64
	return db.reader.GetContext(ctx, &revision, `SELECT revision FROM host`)
}
