package call

import (
	"crypto/sha256"
	"sync"
	"unique"

	lru "github.com/hashicorp/golang-lru/v2"

	"plughost/domain/permission"
)

// maxRosters bounds the sessions whose roster is remembered. One that is forgotten gets the current roster.
const maxRosters = 8192

// rosters remembers what each session was told first. The zero value is ready.
type rosters struct {
	once sync.Once
	// Keys are hashed because a client chooses their parts, and texts are interned because most are equal.
	bySession *lru.Cache[[sha256.Size]byte, unique.Handle[string]]
}

func (r *rosters) fixed(key string, write func() string) string {
	// New fails only for a size below one.
	r.once.Do(func() { r.bySession, _ = lru.New[[sha256.Size]byte, unique.Handle[string]](maxRosters) })
	hash := sha256.Sum256([]byte(key))
	if text, known := r.bySession.Get(hash); known {
		return text.Value()
	}
	text := unique.Make(write())
	if earlier, raced, _ := r.bySession.PeekOrAdd(hash, text); raced {
		return earlier.Value()
	}
	return text.Value()
}

// Roster returns the text that tells a model which plugins and skills it can use, or "" if there
// are none. It stands in a cached prompt, so it changes only with the session's mode or directory.
func (g *Gate) Roster(caller permission.Caller) (string, error) {
	session, err := g.Authority.Resolve(caller)
	if err != nil || session.Mode == permission.ModePlan {
		return "", err
	}
	write := func() string {
		plugins := g.usable(caller.Token, &session)
		return writeRoster(plugins, g.skillsOf(session.User, plugins))
	}
	// The default session lasts as long as its token, which is too long to hide new plugins for.
	if byDefault, _ := g.Authority.Resolve(permission.Caller{Token: caller.Token}); session.ID == byDefault.ID {
		return write(), nil
	}
	return g.rosters.fixed(session.Key()+"\x00"+session.Workdir, write), nil
}
