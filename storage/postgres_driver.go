package storage

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"plughost/domain/plugin"
)

// ErrUnavailable is what a caller is told while PostgreSQL is out of reach. The cause goes to the log alone.
var ErrUnavailable = plugin.Errorf(plugin.CodeNotAvailable, "plughost cannot reach its database just now.")

var errDatabaseFull = plugin.Errorf(plugin.CodeStorageFull, "The disk of plughost's database is full. Nothing saved before is lost; make room and try again.")

// errRaced stands for a broken constraint. What the services check first, another node may undo before they write.
var errRaced = plugin.Errorf(plugin.CodeConflict, "Another request added or removed the same thing at that moment. Nothing was saved; try again.")

// PostgreSQL's error codes.
const (
	codeNoParent  = "23503"
	codeDuplicate = "23505"
	codeDiskFull  = "53100"
	// codeReadOnly comes from a server that has become a standby.
	codeReadOnly = "25006"
)

// pgConnector makes connections that take the repositories' SQL and values as SQLite does, but for Prepare:
// pgx prepares each statement by itself.
type pgConnector struct {
	driver.Connector
	// patience bounds each statement, so that a server that has fallen silent holds nobody for ever.
	patience time.Duration
}

func (c pgConnector) Connect(ctx context.Context) (driver.Conn, error) {
	conn, err := c.Connector.Connect(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w (%w)", ErrUnavailable, err)
	}
	return &pgConn{conn.(*stdlib.Conn), c.patience}, nil
}

type pgConn struct {
	*stdlib.Conn
	patience time.Duration
}

// explain names a fault of the server. With again, database/sql tries another connection where it may.
func (c *pgConn) explain(ctx context.Context, err error, again bool) error {
	refusal, _ := errors.AsType[*pgconn.PgError](err)
	switch {
	case err == nil, errors.Is(ctx.Err(), context.Canceled):
		return err
	case refusal != nil && refusal.Code == codeDiskFull:
		return fmt.Errorf("%w (%w)", errDatabaseFull, err)
	case refusal != nil && (refusal.Code == codeNoParent || refusal.Code == codeDuplicate):
		return fmt.Errorf("%w (%w)", errRaced, err)
	case refusal != nil && refusal.Code == codeReadOnly:
		_ = c.Close() // the next connection may find the new primary
	case !c.Conn.Conn().IsClosed():
		return err
	case again && ctx.Err() == nil:
		err = fmt.Errorf("%w: %w", driver.ErrBadConn, err)
	}
	return fmt.Errorf("%w (%w)", ErrUnavailable, err)
}

func (c *pgConn) ResetSession(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	return c.Conn.ResetSession(ctx)
}

// CheckNamedValue leaves to pgx what database/sql has no type for, such as a slice, which is an array.
func (c *pgConn) CheckNamedValue(arg *driver.NamedValue) error {
	if value, err := driver.DefaultParameterConverter.ConvertValue(arg.Value); err == nil {
		arg.Value = value
	}
	if text, ok := arg.Value.(string); ok {
		arg.Value = escapeText(text)
	}
	return nil
}

// bulk, as the one argument of a statement that is a table's name, is rows to COPY. Their text must be escaped.
type bulk struct {
	columns []string
	rows    pgx.CopyFromSource
}

func (c *pgConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	defer cancel()
	if len(args) == 1 {
		if b, ok := args[0].Value.(bulk); ok {
			count, err := c.Conn.Conn().CopyFrom(ctx, pgx.Identifier{query}, b.columns, b.rows)
			return driver.RowsAffected(count), c.explain(ctx, err, false)
		}
	}
	if len(args) > 0 {
		query = rebind(query)
	}
	result, err := c.Conn.ExecContext(ctx, query, args)
	return result, c.explain(ctx, err, false)
}

// QueryContext may be repeated, since every write is in a transaction, where database/sql repeats nothing.
func (c *pgConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	ctx, cancel := context.WithTimeout(ctx, c.patience)
	rows, err := c.Conn.QueryContext(ctx, rebind(query), args)
	if err != nil {
		defer cancel()
		return nil, c.explain(ctx, err, true)
	}
	return &pgRows{rows.(*stdlib.Rows), c, ctx, cancel}, nil
}

type pgRows struct {
	*stdlib.Rows
	conn   *pgConn
	ctx    context.Context
	cancel func()
}

func (r *pgRows) Next(values []driver.Value) error {
	if err := r.Rows.Next(values); err != nil {
		return r.conn.explain(r.ctx, err, false)
	}
	for i, value := range values {
		if text, ok := value.(string); ok {
			values[i] = unescapeText(text)
		}
	}
	return nil
}

func (r *pgRows) Close() error {
	defer r.cancel()
	return r.conn.explain(r.ctx, r.Rows.Close(), false)
}

func (c *pgConn) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	// The transaction keeps its context for its last statement.
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(ctx))
	tx := &pgTx{conn: c, ctx: ctx, cancel: cancel}
	return tx, tx.run(true, func() (err error) {
		tx.Tx, err = c.Conn.BeginTx(ctx, options)
		return err
	})
}

type pgTx struct {
	driver.Tx
	conn   *pgConn
	ctx    context.Context
	cancel context.CancelCauseFunc
}

func (tx *pgTx) run(again bool, statement func() error) error {
	defer time.AfterFunc(tx.conn.patience, func() { tx.cancel(context.DeadlineExceeded) }).Stop()
	err := statement()
	return tx.conn.explain(context.Background(), err, again && tx.ctx.Err() == nil)
}

func (tx *pgTx) Commit() error   { return tx.run(false, tx.Tx.Commit) }
func (tx *pgTx) Rollback() error { return tx.run(false, tx.Tx.Rollback) }
