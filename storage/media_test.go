package storage

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/domain/media"
	"plughost/domain/plugin"
)

func TestAFullMediaStoreTakesFromTheSourceThatHoldsMost(t *testing.T) { onBoth(t, checkFullMediaStore) }

func checkFullMediaStore(t *testing.T, db, _ *DB) {
	ctx, dir := t.Context(), t.TempDir()
	if _, err := db.SavePlugin(ctx, plugin.Record{ID: "p", Installation: "greedy"}, plugin.AuditEntry{}); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(dir, "left-by-a-crash"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	store, err := OpenMedia(ctx, db, dir, 4*minMediaCharge)
	if err != nil {
		t.Fatal(err)
	}
	save := func(user plugin.UserID, content string, producer *media.Reader) media.Blob {
		blob, err := store.Save(ctx, user, media.Blob{}, strings.NewReader(content), producer)
		if err != nil {
			t.Fatal(err)
		}
		return blob
	}
	shared := save("grace", "0", nil)
	for i := range 6 {
		save("ada", fmt.Sprint(i), &media.Reader{Installation: "greedy", Claim: media.Produced, Caption: fmt.Sprint(i)})
	}

	gallery, err := store.Gallery(ctx, "ada", "greedy", 10)
	if err != nil || len(gallery) != 3 || gallery[0].Caption != "5" || gallery[2].Caption != "3" {
		t.Errorf("the gallery is %v (%v), want the newest three", gallery, err)
	}
	if _, _, err := store.Find(ctx, "ada", "", shared.Hash); !errors.Is(err, media.ErrNotFound) {
		t.Errorf("another user's media gave %v", err)
	}
	for _, claim := range []media.Claim{media.Handed, media.Approved} {
		noError(t, store.AddReader(ctx, "grace", shared.Hash, media.Reader{Installation: "greedy", Claim: claim}))
	}
	_, claim, err := store.Find(ctx, "grace", "greedy", shared.Hash)
	expect(t, media.Handed)(claim, err)
	expect(t, []string{"p"})(store.Holders(ctx, "grace", shared.Hash))
	content, err := store.Content(shared)
	if err != nil {
		t.Fatalf("bytes that another user still has are gone: %v", err)
	}
	defer content.Close()
	if entries, _ := os.ReadDir(dir); len(entries) != 4 {
		t.Errorf("%d files are left, want 4", len(entries))
	}
}

func TestAMemberCannotPushOutTheMediaOfOneWhoHoldsLess(t *testing.T) {
	onBoth(t, func(t *testing.T, db, _ *DB) {
		ctx := t.Context()
		store, err := OpenMedia(ctx, db, t.TempDir(), 5*minMediaCharge)
		noError(t, err)
		oldest, err := store.Save(ctx, "grace", media.Blob{}, strings.NewReader("first"), nil)
		noError(t, err)
		_, err = store.Save(ctx, "grace", media.Blob{}, strings.NewReader("second"), nil)
		noError(t, err)
		// Each of ada's plugins holds less than grace does.
		for _, id := range []string{"a", "b", "c", "d"} {
			_, err = db.SavePlugin(ctx, plugin.Record{ID: id, Installation: id}, plugin.AuditEntry{})
			noError(t, err)
			_, err = store.Save(ctx, "ada", media.Blob{}, strings.NewReader(id), &media.Reader{Installation: id, Claim: media.Produced})
			noError(t, err)
		}
		_, _, err = store.Find(ctx, "grace", "", oldest.Hash)
		noError(t, err)
	})
}
