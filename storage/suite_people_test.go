package storage

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"plughost/domain/consent"
	"plughost/domain/files"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

func TestMembersChangeOneAtATimeAndARemovedOneLeavesOnlyATrail(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b *DB) {
		ctx, at := t.Context(), timeOf(1_800_000_000_123_456)
		for _, id := range []string{"personal", "later"} {
			install(t, a, id)
			together(t, a, b, 2, func(db *DB, _ int) error { return db.PrepareForTeam(ctx) })
		}
		expect(t, []registry.Use{{User: plugin.LocalUser, Installation: "of-personal"}})(a.Uses(ctx, ""))
		// Each would be the first administrator.
		together(t, a, b, 8, func(db *DB, i int) error {
			return db.ChangeMember(ctx, permission.MemberFilter{}, func(admins []permission.Member) (permission.MemberChange, error) {
				return permission.MemberChange{Member: permission.Member{ID: plugin.UserID(strconv.Itoa(i)), Admin: len(admins) == 0}}, nil
			})
		})
		expect(t, 1)(countOf(a, "members WHERE admin"))

		tables := fillEveryTable(t, a, "ada")
		a.writer.MustExec(`UPDATE tokens SET command_line = FALSE`)
		a.writer.MustExec(`DELETE FROM file_erasures`)
		noError(t, a.SaveRecentCommands(ctx, "bob", []string{"kept"}))
		ada := permission.Member{ID: "ada", Status: permission.Removed, Name: oddText, Subject: "s", CreatedAt: timeOf(1 << 60), SignedInAt: at}
		noError(t, b.ChangeMember(ctx, permission.MemberFilter{ID: "ada"}, func([]permission.Member) (permission.MemberChange, error) {
			return permission.MemberChange{Member: ada, Erase: "ada"}, nil
		}))
		expect(t, []permission.Member{ada})(a.Members(ctx, "ada"))
		expect(t, auditTrail)(slices.DeleteFunc(slices.Sorted(slices.Values(tables)), func(table string) bool {
			count, _ := countOf(a, table+" WHERE user_id = 'ada'") // not every table has the column
			return count == 0
		}), nil)
		expect(t, []string{"kept"})(a.RecentCommands(ctx, "bob"))
		expectError(t, a.SaveRecentCommands(ctx, "ada", []string{"late"}), errRemoved)

		// The node that removed her ended before it had erased her files.
		dir := t.TempDir()
		store, errMedia := OpenMedia(ctx, a, filepath.Join(dir, "media"), minMediaCharge)
		data, errData := OpenPluginData(filepath.Join(dir, "data"), func() []string { return []string{"ada"} }, nil)
		noError(t, errors.Join(errMedia, errData))
		defer data.Close()
		hers, his := files.Holder{Installation: "ada", User: "ada"}, files.Holder{Installation: "ada", User: "bob"}
		noError(t, errors.Join(data.Write(hers, "note", nil), data.Write(his, "note", nil)))
		noError(t, (&MemberFiles{a, store, data, &NativeData{Dir: filepath.Join(dir, "native")}, NewTrash(dir)}).EraseOwed(ctx))
		expect(t, []string{filepath.Join(dir, "data", dataFolder(his))})(filepath.Glob(filepath.Join(dir, "data", "*", "*")))
		expect(t, 0)(countOf(a, "file_erasures"))
	})
}

func TestAClientsCodeAndRefreshValueAreEachSpentOnce(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b *DB) {
		ctx, at := t.Context(), timeOf(time.Now().Add(time.Hour).UnixMicro())
		code := consent.Code{Hash: permission.Hash{255}, User: "bob", Expires: at, Terms: consent.Terms{ClientID: "client"}}
		expect(t, true)(a.SaveClientCode(ctx, code, 1))
		stored, err := b.ClientCode(ctx, code.Hash)
		noError(t, err)
		code.Ceiling = stored.Ceiling
		expect(t, &code)(stored, nil)
		grant := consent.Grant{
			TokenID: "t", TokenHash: permission.Hash{1}, User: "ada", ClientID: oddText, CodeHash: code.Hash, FamilyHash: permission.Hash{2},
			RefreshHash: permission.Hash{3}, Latest: consent.Issue{At: at}, Earlier: consent.Issue{At: at},
		}
		noError(t, a.CreateToken(ctx, &permission.Token{ID: "t", User: "ada", Hash: grant.TokenHash}, plugin.AuditEntry{}))
		noError(t, a.CreateClientGrant(ctx, grant))

		spent := grant.RefreshHash
		grant.RefreshHash = permission.Hash{4}
		var wins [3]atomic.Int32
		together(t, a, b, 12, func(db *DB, i int) error {
			saved, errSaved := db.SaveClientCode(ctx, consent.Code{Hash: permission.Hash{byte(i)}, User: "ada", Expires: at}, 3)
			taken, errTaken := db.SpendClientCode(ctx, code.Hash)
			rotated, errRotated := db.RotateClientGrant(ctx, grant, spent)
			for race, won := range []bool{saved, taken, rotated} {
				if won {
					wins[race].Add(1)
				}
			}
			return errors.Join(errSaved, errTaken, errRotated)
		})
		expect(t, []int32{3, 1, 1})([]int32{wins[0].Load(), wins[1].Load(), wins[2].Load()}, nil)
		filter := consent.GrantFilter{TokenID: "t", User: "ada", CodeHash: &code.Hash, FamilyHash: &grant.FamilyHash, IssuedAfter: time.Now(), IssuedBefore: at.Add(time.Second)}
		expect(t, []consent.Grant{grant})(b.ClientGrants(ctx, filter))
		noError(t, b.DeleteExpiredToken(ctx, "t"))
		expect(t, 0)(countOf(a, "client_grants"))
	})
}
