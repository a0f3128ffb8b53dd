//go:build !cgo

package storage

// explainDisk has nothing to explain: without cgo the driver opens no database, and says so.
func explainDisk(err error) error { return err }
