package storage

import (
	"strconv"
	"strings"

	"github.com/jmoiron/sqlx"

	"plughost/domain/plugin"
)

// auditRowsPerInsert makes one statement serve many rows.
const auditRowsPerInsert = 64

type auditColumn struct {
	name  string
	value func(*plugin.AuditEntry) any
	// shared is set when all the entries have one value.
	shared bool
}

func columnOf[T comparable](entries []plugin.AuditEntry, name string, value func(*plugin.AuditEntry) T) auditColumn {
	column := auditColumn{name: name, value: func(e *plugin.AuditEntry) any { return value(e) }, shared: true}
	first := value(&entries[0])
	for i := 1; i < len(entries) && column.shared; i++ {
		column.shared = value(&entries[i]) == first
	}
	return column
}

func auditColumns(entries []plugin.AuditEntry) []auditColumn {
	type entry = *plugin.AuditEntry
	return []auditColumn{
		columnOf(entries, "at", func(e entry) int64 { return e.At.UnixMicro() }),
		columnOf(entries, "user_id", func(e entry) string { return string(e.User) }),
		columnOf(entries, "actor", func(e entry) string { return e.Actor }),
		columnOf(entries, "action", func(e entry) string { return e.Action }),
		columnOf(entries, "plugin_id", func(e entry) string { return e.PluginID }),
		columnOf(entries, "target", func(e entry) string { return e.Target }),
		columnOf(entries, "outcome", func(e entry) string { return e.Outcome }),
		columnOf(entries, "duration", func(e entry) int64 { return e.Duration.Microseconds() }),
		columnOf(entries, "wait", func(e entry) int64 { return e.Wait.Microseconds() }),
	}
}

func insertAudit(tx *sqlx.Tx, entries []plugin.AuditEntry) error {
	if len(entries) == 0 {
		return nil
	}
	if onPostgres(tx) {
		return copyAudit(tx, entries)
	}
	whole := len(entries) - len(entries)%auditRowsPerInsert
	if err := insertAuditRows(tx, entries[:whole], auditRowsPerInsert); err != nil {
		return err
	}
	if err := insertAuditRows(tx, entries[whole:], len(entries)-whole); err != nil {
		return err
	}
	return indexAudit(tx, entries)
}

// insertAuditRows stores a multiple of perInsert entries through one prepared statement. Binding a value costs
// more than storing it, so one that they all share is bound once for each use of the statement.
func insertAuditRows(tx *sqlx.Tx, entries []plugin.AuditEntry, perInsert int) error {
	if len(entries) == 0 {
		return nil
	}
	columns := auditColumns(entries)
	statement, err := tx.Prepare(auditInsert(columns, perInsert))
	if err != nil {
		return err
	}
	defer statement.Close()
	var args []any
	for ; len(entries) > 0; entries = entries[perInsert:] {
		args = args[:0]
		for i := range perInsert {
			for _, column := range columns {
				if i == 0 || !column.shared {
					args = append(args, column.value(&entries[i]))
				}
			}
		}
		if _, err := statement.Exec(args...); err != nil {
			return err
		}
	}
	return nil
}

// auditInsert has a parameter for each column of the first row, to which the other rows refer where it is shared.
func auditInsert(columns []auditColumn, rows int) string {
	var names, later []string
	for i, column := range columns {
		names, later = append(names, column.name), append(later, "?")
		if column.shared {
			later[i] += strconv.Itoa(i + 1)
		}
	}
	return "INSERT INTO audit (" + strings.Join(names, ", ") + ") VALUES (?" + strings.Repeat(", ?", len(columns)-1) + ")" +
		strings.Repeat(", ("+strings.Join(later, ", ")+")", rows-1)
}
