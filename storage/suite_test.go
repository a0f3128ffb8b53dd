package storage

import (
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"pgregory.net/rapid"

	"plughost/domain/call"
	"plughost/domain/contribution"
	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/market"
	"plughost/domain/media"
	"plughost/domain/models"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
	"plughost/e2e/harness/postgres"
)

// oddText is what PostgreSQL's own text cannot hold, and what could be taken for a placeholder or an escape.
const oddText = "a\x00b\xff\xc3 ?1 '青' " + escapeMark + "41"

var testKey = make([]byte, VaultKeySize)

func openSQLite(t *testing.T) *DB {
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "db"))
	noError(t, err)
	t.Cleanup(func() { db.Close() })
	noError(t, db.Unlock(t.Context(), testKey))
	return db
}

func parsed(t *testing.T, url string) Postgres {
	p, err := ParsePostgres(url)
	noError(t, err)
	return p
}

func openNode(t *testing.T, url string) *DB {
	db, err := OpenPostgres(t.Context(), parsed(t, url), testKey)
	noError(t, err)
	t.Cleanup(func() { db.Close() })
	return db
}

// onBoth runs a test on each database. On PostgreSQL a and b are two nodes, and on SQLite the one host.
func onBoth(t *testing.T, test func(t *testing.T, a, b *DB)) {
	t.Parallel()
	t.Run("SQLite", func(t *testing.T) {
		db := openSQLite(t)
		test(t, db, db)
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		url := postgres.Database(t)
		test(t, openNode(t, url), openNode(t, url))
	})
}

// expect(t, want)(f()) compares the result of a call that must not fail.
func expect[T any](t *testing.T, want T) func(T, error) {
	return func(got T, err error) {
		t.Helper()
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Fatalf("got %#v (%v), want %#v", got, err, want)
		}
	}
}

func expectError(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got %v, want %v", err, want)
	}
}

// together runs count steps at once, on each node in turn.
func together(t *testing.T, a, b *DB, count int, step func(db *DB, i int) error) {
	t.Helper()
	failures := make([]error, count)
	var all sync.WaitGroup
	for i := range count {
		all.Go(func() { failures[i] = step([]*DB{a, b}[i%2], i) })
	}
	all.Wait()
	noError(t, errors.Join(failures...))
}

func install(t *testing.T, db *DB, id string) *plugin.Plugin {
	p := &plugin.Plugin{Record: plugin.Record{ID: id, Installation: "of-" + id, Name: oddText, Digest: "digest-" + id, Enabled: true}}
	var err error
	p.Revision, err = db.SavePlugin(t.Context(), p.Record, plugin.AuditEntry{})
	noError(t, err)
	return p
}

func countOf(db *DB, table string) (count int, err error) {
	err = db.reader.Get(&count, `SELECT count(*) FROM `+table)
	return count, err
}

func TestWhatIsStoredComesBackAndGoesWithItsOwner(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b *DB) {
		ctx, at, none, all := t.Context(), timeOf(1_800_000_000_123_456), plugin.AuditEntry{}, permission.Filter{}
		p := install(t, a, "p")
		records, err := b.Plugins(ctx)
		expect(t, []any{1, oddText, true, p.Revision})([]any{len(records), records[0].Name, records[0].Enabled, records[0].Revision}, err)

		token := &permission.Token{ID: "t", User: "ada", Name: oddText, Role: permission.Owner, Hash: permission.Hash{0, 255}, CreatedAt: at, ExpiresAt: at}
		noError(t, a.CreateToken(ctx, token, none))
		tokens, err := b.Tokens(ctx, permission.Filter{User: "ada"})
		token.Ceiling = tokens[0].Ceiling
		expect(t, []*permission.Token{token})(tokens, err)
		session := &permission.Session{ID: "s", TokenID: "t", User: "ada", Workdir: oddText, PlanLocked: true, CreatedAt: at}
		noError(t, a.CreateSession(ctx, session))
		expect(t, []*permission.Session{session})(b.Sessions(ctx, all))
		noError(t, b.DeleteToken(ctx, "t", none))
		expect(t, 0)(countOf(a, "sessions"))

		grant := permission.Grant{ID: "g", PluginID: "p", CreatedAt: at, Right: permission.Right{User: "ada", Installation: p.Installation, Subject: oddText}}
		root := permission.Grant{ID: "r", CreatedAt: at, Right: permission.Right{User: "bob", Kind: permission.GrantRoot, Subject: "/"}}
		noError(t, a.ChangeGrants(ctx, []permission.Grant{grant, root}, nil, nil))
		expect(t, []permission.Grant{grant})(b.Grants(ctx, permission.Filter{User: "ada"}))
		origin := permission.AllowedOrigin{ID: "o", User: "ada", Origin: "https://example.com", CreatedAt: at}
		noError(t, a.AllowOrigin(ctx, origin, none))
		expect(t, []permission.AllowedOrigin{origin})(b.AllowedOrigins(ctx, all))

		scope, saved := setup.Scope{User: "ada", Plugin: p}, setup.Saved{Secret: &setup.Secret{Value: "a secret"}}
		_, revision, err := a.UpdateCredential(ctx, scope, "key", func(s *setup.Saved) error { *s = saved; return nil }, none)
		expect(t, true)(revision > p.Revision, err)
		expect(t, &setup.State{Revision: revision, Credentials: map[string]setup.Saved{"key": saved}})(b.State(ctx, scope))
		expect(t, &setup.State{Credentials: map[string]setup.Saved{}})(b.State(ctx, setup.Scope{User: "bob", Plugin: p}))
		expect(t, []setup.StoredRevision{{User: "ada", Installation: p.Installation, Revision: revision}})(b.Revisions(ctx))
		expect(t, []plugin.UserID{"ada"})(b.CredentialHolders(ctx, p.Installation, "key"))

		providers := []models.Provider{{ID: "z", BaseURL: "https://z.example", Key: "1"}, {ID: "A", BaseURL: "https://a.example", Key: "2", Refused: true}}
		for _, provider := range []models.Provider{providers[0], providers[1], providers[0]} {
			revision, err = a.SaveProvider(ctx, "ada", provider, none)
			noError(t, err)
		}
		expect(t, map[plugin.UserID]models.Configured{"ada": {Providers: providers, Revision: revision}})(b.Providers(ctx, ""))

		sources := []market.Provider{{ID: "z", Name: oddText}, {ID: "A"}}
		noError(t, errors.Join(a.AddMarketProvider(ctx, sources[0], none), b.AddMarketProvider(ctx, sources[1], none),
			a.RemoveMarketProvider(ctx, market.Provider{ID: "default", Preconfigured: true}, none), a.SaveMarketNote(ctx, market.Note{Installation: p.Installation})))
		stored, err := b.Market(ctx)
		expect(t, []any{sources, []string{"default"}, 1})([]any{stored.Providers, stored.RemovedDefaults, len(stored.Notes)}, err)

		noError(t, a.SaveListing(ctx, contribution.StoredListing{ListingKey: contribution.ListingKey{User: "ada", Installation: p.Installation}, Listing: []byte(oddText)}))
		listings, err := b.Listings(ctx, "ada")
		expect(t, oddText)(string(listings[0].Listing), err)
		noError(t, a.SaveRecentCommands(ctx, "ada", []string{"z", oddText}))
		expect(t, []string{"z", oddText})(b.RecentCommands(ctx, "ada"))
		holder := files.Holder{Installation: p.Installation, User: "ada"}
		noError(t, a.NoteWrite(ctx, holder, "/\xfe", at))
		expect(t, at)(b.Written(ctx, holder, "/\xfe"))
		expect(t, time.Time{})(b.Written(ctx, holder, "/\xff"))
		var longest string
		for len(longest) < 4000 {
			longest += "/" + rand.Text()
		}
		noError(t, a.NoteWrite(ctx, holder, longest, at))
		expect(t, at)(b.Written(ctx, holder, longest))

		use, name := registry.Use{User: "ada", Installation: p.Installation}, call.StoredName{Name: "plugin_p_t", ToolRef: call.ToolRef{PluginID: "p", Tool: oddText}}
		noError(t, errors.Join(a.SaveUse(ctx, use), b.SaveUse(ctx, use), a.AddToolNames(ctx, "ada", []call.StoredName{name})))
		expect(t, []registry.Use{use})(b.Uses(ctx, "ada"))
		expect(t, []call.StoredName{name})(b.ToolNames(ctx, "ada"))
		noError(t, a.SaveFlow(ctx, setup.Flow{State: "state", User: "ada", Installation: p.Installation}))
		flows, err := b.Flows(ctx, "")
		expect(t, "state")(flows[0].State, err)
		expect(t, []setup.Flow{})(b.Flows(ctx, "bob"))

		noError(t, b.DeletePlugin(ctx, "p", none))
		for _, table := range []string{"credentials", "plugin_states", "server_listings", "market_notes", "file_writes", "plugin_uses", "oauth_flows"} {
			expect(t, 0)(countOf(a, table))
		}
		expect(t, []permission.Grant{root})(a.Grants(ctx, all))
		_, _, err = a.UpdateCredential(ctx, scope, "key", func(*setup.Saved) error { return nil }, none)
		if coded, ok := errors.AsType[*plugin.Error](err); !ok || coded.Code != plugin.CodeGhostNotFound {
			t.Fatalf("a write for a plugin that is gone gave %v", err)
		}
	})
}

func TestADeleteTakesOnlyWhatItNames(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b *DB) {
		ctx, none := t.Context(), plugin.AuditEntry{}
		fillEveryTable(t, a, "x")
		store, err := OpenMedia(ctx, b, t.TempDir(), minMediaCharge)
		noError(t, err)
		for table, remove := range map[string]func(name string) error{
			"sessions":         func(name string) error { return b.DeleteSession(ctx, name) },
			"sign_in_codes":    func(name string) error { return b.DeleteSignInCode(ctx, plugin.UserID(name), "x") },
			"allowed_origins":  func(name string) error { return b.RemoveOrigin(ctx, name, none) },
			"market_providers": func(name string) error { return b.RemoveMarketProvider(ctx, market.Provider{ID: name}, none) },
			"file_writes": func(name string) error {
				return b.ForgetWrite(ctx, files.Holder{Installation: "x", User: plugin.UserID(name)}, "x")
			},
			"media_readers": func(name string) error { return store.Delete(ctx, plugin.UserID(name), "x", none) },
			"grants": func(name string) error {
				return b.ChangeGrants(ctx, nil, []permission.Grant{{Right: permission.Right{User: plugin.UserID(name), Installation: "x", Kind: "x", Subject: "x"}}}, nil)
			},
			"providers": func(name string) error {
				_, err := b.DeleteProvider(ctx, plugin.UserID(name), "x", none)
				return err
			},
		} {
			for removed, name := range []string{"X", "x"} {
				noError(t, remove(name))
				expect(t, 1-removed)(countOf(a, table))
			}
		}
	})
}

func TestConcurrentEditsLoseNothingAndOneOfManyWins(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b *DB) {
		const count = 16
		ctx, none, p := t.Context(), plugin.AuditEntry{}, install(t, a, "p")
		scope := setup.Scope{User: "ada", Plugin: p}
		noError(t, a.CreateToken(ctx, &permission.Token{ID: "t", User: "ada"}, none))
		noError(t, a.CreateSession(ctx, &permission.Session{ID: "s", TokenID: "t", User: "ada"}))
		noError(t, a.SaveFlow(ctx, setup.Flow{State: "state", User: "ada", Installation: p.Installation}))
		noError(t, a.CreateSignInCode(ctx, permission.SignInCode{User: "ada", Expires: time.Now().Add(time.Hour)}, 1))
		var flows, codes, installs, names atomic.Int32
		win := func(wins *atomic.Int32, err, lost error) error {
			if err == nil {
				wins.Add(1)
			} else if !errors.Is(err, lost) {
				return err
			}
			return nil
		}
		revisions := make([]int64, count)
		together(t, a, b, count, func(db *DB, i int) error {
			saved, revision, errSaved := db.UpdateCredential(ctx, scope, "key", func(s *setup.Saved) error { s.Imported += "x"; return nil }, none)
			if errSaved == nil {
				revisions[len(saved.Imported)-1] = revision
			}
			_, _, errKV := db.UpdateKV(ctx, scope, event.Settings, func(stored func() (jsontext.Value, error)) (jsontext.Value, error) {
				kv, err := stored()
				return append(kv, '1'), err
			}, none)
			_, errSession := db.UpdateSession(ctx, "s", func(s *permission.Session) error { s.Workdir += "x"; return nil })
			flow, errFlow := db.TakeFlow(ctx, "state")
			if flow != nil {
				flows.Add(1)
			}
			code, errCode := db.TakeSignInCode(ctx, permission.Hash{})
			if code != nil {
				codes.Add(1)
			}
			_, errInstall := db.SavePlugin(ctx, plugin.Record{ID: "new", Installation: strconv.Itoa(i)}, none)
			errName := db.AddToolNames(ctx, "ada", []call.StoredName{{Name: "own" + strconv.Itoa(i)}, {Name: "wanted"}})
			return errors.Join(errSaved, errKV, errSession, errFlow, errCode, win(&installs, errInstall, registry.ErrOvertaken), win(&names, errName, call.ErrNameTaken),
				db.SaveRecentCommands(ctx, "ada", []string{"one", "two"}), db.NoteWrite(ctx, files.Holder{Installation: p.Installation, User: "ada"}, "/", time.Now()))
		})
		state, err := a.State(ctx, scope)
		expect(t, []int{count, count})([]int{len(state.Credentials["key"].Imported), len(state.KV)}, err)
		sessions, err := a.Sessions(ctx, permission.Filter{})
		expect(t, count)(len(sessions[0].Workdir), err)
		expect(t, true)(slices.IsSorted(revisions), nil)
		expect(t, []int32{1, 1, 1, 1})([]int32{flows.Load(), codes.Load(), installs.Load(), names.Load()}, nil)
		expect(t, 2)(countOf(a, "tool_names"))
	})
}

func TestAnUninstallAmidWritesLeavesNothingAndFailsNobodyElse(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b *DB) {
		ctx, dir, none, kept := t.Context(), t.TempDir(), plugin.AuditEntry{}, install(t, a, "kept")
		stores := map[*DB]*Media{}
		for _, db := range []*DB{a, b} {
			var err error
			stores[db], err = OpenMedia(ctx, db, dir, 3*minMediaCharge)
			noError(t, err)
		}
		for round := range 4 {
			doomed := install(t, a, "doomed"+strconv.Itoa(round))
			together(t, a, b, 13, func(db *DB, i int) error {
				if i == 6 {
					return errors.Join(db.DeletePlugin(ctx, doomed.ID, none), stores[db].Sweep(ctx))
				}
				user, p := plugin.UserID(strconv.Itoa(i%3)), []*plugin.Plugin{doomed, kept}[i/2%2]
				_, _, errSaved := db.UpdateCredential(ctx, setup.Scope{User: user, Plugin: p}, "key", func(*setup.Saved) error { return nil }, none)
				_, errMedia := stores[db].Save(ctx, user, media.Blob{}, strings.NewReader(strconv.Itoa(i%5)), &media.Reader{Installation: p.Installation})
				if p == doomed {
					errSaved, errMedia = nil, nil
				}
				return errors.Join(errSaved, errMedia, db.SaveMarketNote(ctx, market.Note{Installation: p.Installation}),
					db.SaveListing(ctx, contribution.StoredListing{ListingKey: contribution.ListingKey{User: user, Installation: p.Installation}}))
			})
		}
		expect(t, 0)(countOf(a, "credentials WHERE installation <> 'of-kept'"))
		expect(t, 3)(countOf(a, "media"))
		var hashes, onDisk []string
		noError(t, a.reader.Select(&hashes, mediaHashes+` ORDER BY hash`))
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			onDisk = append(onDisk, entry.Name())
		}
		expect(t, hashes)(onDisk, err)
	})
}

func TestAFollowerOfTheAuditLogMissesNothingAndTalliesAddUp(t *testing.T) {
	onBoth(t, func(t *testing.T, a, b *DB) {
		const writers, batches, users = 4, 6, 30
		ctx, now, hour := t.Context(), time.Now(), plugin.Spans()["hour"]
		reader := NewAuditLog(a, slog.Default(), func(plugin.UserID) {})
		reader.Record(plugin.AuditEntry{At: now.Add(-2 * time.Hour), User: "0", Action: plugin.ActionCall})
		reader.Flush()
		var running atomic.Int32
		running.Store(writers)
		seen := 0
		together(t, a, b, writers+1, func(db *DB, i int) error {
			if i == writers {
				for after, last := int64(0), false; !last; {
					last = running.Load() == 0
					entries, latest, err := reader.Query(ctx, plugin.AuditQuery{User: "0", Actor: oddText, After: after, Limit: 1000})
					if err != nil {
						return err
					}
					seen, after = seen+len(entries), latest
				}
				return nil
			}
			defer running.Add(-1)
			log := &AuditLog{db: db, log: slog.Default()}
			for batch := range batches {
				for u := range users {
					// Each writer has the users in another order.
					user := plugin.UserID(strconv.Itoa((u + 7*i) % users))
					log.Record(plugin.AuditEntry{
						At: now, User: user, Actor: oddText, Action: plugin.ActionCall, Outcome: []string{"ok", "TIMEOUT"}[batch%2], Duration: time.Duration(1+batch%3) * time.Millisecond,
					})
				}
				log.Flush()
			}
			if left := log.Lost() + log.Backlog(); left > 0 {
				return fmt.Errorf("%d entries were not stored", left)
			}
			return nil
		})
		expect(t, writers*batches)(seen, nil)
		tallies, err := reader.Tallies(ctx, "0", hour, now)
		noError(t, err)
		expect(t, "{12 map[1000:8 2000:8 3000:8]}")(fmt.Sprint(tallies[hour.Buckets-1]), nil)
		expect(t, users)(countOf(a, fmt.Sprintf("call_tallies WHERE width = %d", hour.Width.Microseconds())))
	})
}

func TestAnyTextHasOneSpellingThatPostgreSQLTakes(t *testing.T) {
	piece := rapid.SampledFrom([]string{"\x00", "\xff", "\xef", "\xb7", "\x90", escapeMark, "00", "a", "青", "\uFFFD"})
	rapid.Check(t, func(t *rapid.T) {
		text := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		escaped := escapeText(text)
		if unescapeText(escaped) != text || strings.ToValidUTF8(escaped, "") != escaped || strings.Contains(escaped, "\x00") {
			t.Fatalf("%q became %q", text, escaped)
		}
	})
	expect(t, "SELECT $1, '?''?', \"?\", $5 - $6, $1 -- it's ?\n$7")(rebind("SELECT ?, '?''?', \"?\", ?5 - ?, ?1 -- it's ?\n?"), nil)
}
