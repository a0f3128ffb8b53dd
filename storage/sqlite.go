package storage

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/jmoiron/sqlx"
	"github.com/mattn/go-sqlite3"

	"plughost/domain/plugin"
)

const (
	// An acknowledged write must survive a power cut: a rotated refresh token exists nowhere else.
	// secure_delete=fast would leave freed pages as they are, and a long sealed value has pages of its own.
	connectionOptions = "_journal_mode=WAL&_synchronous=FULL&_foreign_keys=on&_busy_timeout=5000&_secure_delete=on"
	// maxIdleWAL is what the write-ahead log shrinks to after a large transaction or a long read. It is twice
	// the size at which SQLite checkpoints, so that ordinary use never truncates it.
	maxIdleWAL = 8 << 20
	// roomForAWrite is several times what one credential's transaction adds to the log.
	roomForAWrite = 256 << 10
)

// connector opens connections with the settings that the driver has no option for. Each holds for one connection only.
type connector string

func (dsn connector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := dsn.Driver().Open(string(dsn))
	if err != nil {
		return nil, err
	}
	// Without fullfsync, macOS leaves a commit in the drive's cache.
	pragmas := fmt.Sprintf("PRAGMA fullfsync = ON; PRAGMA journal_size_limit = %d", maxIdleWAL)
	if _, err := conn.(driver.ExecerContext).ExecContext(ctx, pragmas, nil); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

func (connector) Driver() driver.Driver { return &sqlite3.SQLiteDriver{} }

// openPool returns a pool of at most size connections to the database at path. It connects on first use.
func openPool(path, options string, size int) *sqlx.DB {
	dsn := fileURI(path) + "?" + connectionOptions + "&" + options
	pool := sqlx.NewDb(sql.OpenDB(connector(dsn)), "sqlite3")
	pool.SetMaxOpenConns(size)
	return pool
}

// createPrivate makes the database's file, which SQLite would make readable by all; its log gets the same mode.
// It never opens one that exists: closing any descriptor of a file drops all of the process's POSIX locks on it.
func createPrivate(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		// A look at a write-protected database leaves these with its mode, and they would go on refusing writes once
		// the owner had mended it. If they are absent or not ours to change, SQLite says what matters.
		_, _ = os.Chmod(path+"-wal", 0o600), os.Chmod(path+"-shm", 0o600)
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// checkWritable changes nothing. SQLite opens a write-protected file for reading, and says so only at the first write.
func (db *DB) checkWritable(ctx context.Context) error {
	return db.exec(ctx, nil, `UPDATE host SET revision = revision WHERE 1 = 0`)
}

// scrubLog empties the write-ahead log, whose older frames still hold what a commit has deleted.
// If a long read or a full disk prevents that, they go with later checkpoints.
func (db *DB) scrubLog() {
	if !onPostgres(db.writer) {
		_, _ = db.writer.Exec(`PRAGMA wal_checkpoint(TRUNCATE)`)
	}
}

// HasRoom implements setup.Repository, by writing a scratch file beside the database. PostgreSQL cannot tell.
func (db *DB) HasRoom() bool {
	if onPostgres(db.writer) {
		return true
	}
	scratch := db.path + "-room"
	defer os.Remove(scratch)
	return plugin.DiskFault(os.WriteFile(scratch, make([]byte, roomForAWrite), 0o600)) != plugin.ErrDiskFull
}
