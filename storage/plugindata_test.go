package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"plughost/domain/files"
)

func TestPluginDataKeepsEachHolderWithinItsQuota(t *testing.T) {
	dir, installed := t.TempDir(), []string{"a"}
	data, err := OpenPluginData(dir, func() []string { return installed }, nil)
	if err != nil {
		t.Fatal(err)
	}
	defer data.Close()
	expect := func(err, want error) {
		t.Helper()
		if !errors.Is(err, want) {
			t.Fatalf("got %v, want %v", err, want)
		}
	}
	// What an earlier run left: room for one more file and two more bytes.
	ada := files.Holder{User: "ada", Installation: "a"}
	folder := filepath.Join(dir, dataFolder(ada))
	expect(os.MkdirAll(folder, 0o700), nil)
	for i := range files.MaxDataFiles - 1 {
		expect(os.WriteFile(filepath.Join(folder, fmt.Sprint(i)), nil, 0o600), nil)
	}
	expect(os.Truncate(filepath.Join(folder, "0"), files.MaxDataBytes-2), nil)

	expect(data.Write(ada, "x", []byte("123")), files.ErrDataFull)
	expect(data.Write(ada, "x", []byte("12")), nil)
	expect(data.Write(ada, "x", []byte("34")), nil)
	expect(data.Write(ada, "y", nil), files.ErrDataFull)
	expect(data.Write(files.Holder{User: "grace", Installation: "a"}, "y", []byte("123")), nil)
	_, err = data.Open(ada, "y")
	expect(err, files.ErrNoData)
	_, err = data.Delete(ada, "x")
	expect(err, nil)
	expect(data.Write(ada, "y", []byte("12")), nil)

	installed = nil
	expect(data.Sweep(), nil)
	err = data.Write(ada, "late", nil)
	if entries, _ := os.ReadDir(dir); err == nil || len(entries) > 0 {
		t.Fatalf("after an uninstall a write gave %v and left %v", err, entries)
	}
}
