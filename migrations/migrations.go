// Package migrations embeds the database schema. Files are numbered, and never change once released.
package migrations

import "embed"

// Files holds the migrations in goose's format.
//
//go:embed *.sql
var Files embed.FS
