//go:build cgo

package storage

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/mattn/go-sqlite3"

	"plughost/domain/plugin"
)

// explainDisk puts a cause that the owner can mend before SQLite's words for it, such as "disk I/O error".
func explainDisk(err error) error {
	failure, ok := errors.AsType[sqlite3.Error](err)
	if !ok {
		return err
	}
	fault := plugin.DiskFault(&fs.PathError{Err: failure.SystemErrno})
	switch failure.Code {
	case sqlite3.ErrFull:
		fault = plugin.ErrDiskFull
	case sqlite3.ErrReadonly:
		fault = plugin.ErrDiskReadOnly
	}
	if fault == nil {
		return err
	}
	return fmt.Errorf("%w (%w)", fault, err)
}
