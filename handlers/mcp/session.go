package mcp

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

const (
	// maxSessions is for one token, and above what it can keep busy. A forgotten session is adopted again when it returns.
	maxSessions     = 10_000
	maxSessionIDLen = 128
	// sweepInterval is how long, at least, the table keeps a session that holds nothing. Most clients never end theirs.
	sweepInterval = time.Minute
	// maxEnded is how many deleted sessions are still refused once they have left the table.
	maxEnded = 1000
	// patientSuffix marks, in the id itself, the session of a client that waits longer than most.
	patientSuffix = ".patient"
)

// sessions holds what little there is to know of MCP sessions. An id that it has never seen is
// served, so a client carries on across a restart of the host; the token is what authorises it.
type sessions struct {
	mu      sync.Mutex
	byID    map[sessionKey]*session
	ofToken map[string]int
	// ended is oldest first.
	ended []sessionKey
	swept time.Time
}

type sessionKey struct{ tokenID, id string }

type session struct {
	patient bool
	able    abilities

	mu      sync.Mutex
	running map[*runningCall]struct{}
	ended   bool
	// used is set by each request, and cleared by each sweep.
	used bool
	// level is the least severe log that the client wants.
	level      string
	asked      map[string]*openRequest
	stream     *stream
	subscribed map[resource]context.CancelFunc
	lapse      *time.Timer
}

type runningCall struct {
	id     jsontext.Value
	cancel context.CancelFunc
}

// newSessionID holds what the client said of itself. One that forges it could as well have said so.
func newSessionID(clientName string, able abilities) string {
	id := fmt.Sprintf("mcp_%s.%d", rand.Text(), able)
	if waitsLong(clientName) {
		return id + patientSuffix
	}
	return id
}

func sessionFrom(id string) *session {
	id, patient := strings.CutSuffix(cluster.Unsigned(id), patientSuffix)
	_, declared, _ := strings.Cut(id, ".")
	// An id without the number declares nothing.
	able, _ := strconv.ParseUint(declared, 10, len(declarations))
	return &session{patient: patient, able: abilities(able), running: map[*runningCall]struct{}{}}
}

// wants returns what the client can be asked, and its level of log. s may be nil.
func (s *session) wants() (abilities, string) {
	if s == nil {
		return 0, ""
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.able, s.level
}

// waitsLong names the clients known to wait out a whole setup while they hear progress.
func waitsLong(clientName string) bool {
	return clientName == "claude-code" || strings.HasPrefix(clientName, "Visual Studio Code")
}

var errSessionEnded = plugin.Errorf(plugin.CodeNotFound, "That MCP session has ended. Initialize a new one.")

func (t *sessions) find(tokenID, id string) (*session, error) {
	if len(id) > maxSessionIDLen {
		return nil, errSessionEnded
	}
	key := sessionKey{tokenID, id}
	t.mu.Lock()
	s := t.byID[key]
	if s == nil {
		t.makeRoom(tokenID)
		s = sessionFrom(id)
		s.ended, s.used = slices.Contains(t.ended, key), true
		t.byID[key] = s
		t.ofToken[tokenID]++
	}
	t.mu.Unlock()

	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return nil, errSessionEnded
	}
	s.used = true
	return s, nil
}

func (t *sessions) forget(key sessionKey) {
	delete(t.byID, key)
	if t.ofToken[key.tokenID]--; t.ofToken[key.tokenID] == 0 {
		delete(t.ofToken, key.tokenID)
	}
}

// makeRoom does so at the token's own cost.
func (t *sessions) makeRoom(tokenID string) {
	if t.byID == nil {
		t.byID, t.ofToken = map[sessionKey]*session{}, map[string]int{}
	}
	if time.Since(t.swept) >= sweepInterval {
		t.sweep()
	}
	for key, s := range t.byID {
		if t.ofToken[tokenID] < maxSessions {
			return
		}
		if key.tokenID != tokenID {
			continue
		}
		s.mu.Lock()
		if len(s.running) == 0 && s.stream == nil {
			s.dropAll()
			t.forget(key)
		}
		s.mu.Unlock()
	}
}

// sweep forgets the sessions that have ended, and those that would come back just as they are.
func (t *sessions) sweep() {
	t.swept = time.Now()
	for key, s := range t.byID {
		s.mu.Lock()
		if s.ended {
			t.ended = append(t.ended, key)
		}
		if s.ended || (!s.used && len(s.running) == 0 && s.stream == nil && s.level == "" && len(s.subscribed)+len(s.asked) == 0) {
			t.forget(key)
		}
		s.used = false
		s.mu.Unlock()
	}
	t.ended = slices.Clone(t.ended[max(0, len(t.ended)-maxEnded):])
}

// track lets the client's cancellation, or the end of its session, withdraw the request with that id.
// A batch has a list of ids.
func (c client) track(ctx context.Context, id jsontext.Value) (_ context.Context, finish func()) {
	s := c.session
	if s == nil {
		return ctx, func() {}
	}
	ctx, cancel := context.WithCancel(ctx)
	running := &runningCall{id, cancel}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.running[running] = struct{}{}; s.ended {
		cancel()
	}
	return ctx, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		delete(s.running, running)
		cancel()
	}
}

// cancel withdraws the request with that id, and the rest of its batch, since the SDK does not say which call has which id.
func (s *session) cancel(id jsontext.Value) {
	named := gjson.ParseBytes(id)
	isNamed := func(other gjson.Result) bool { return other.Type == named.Type && other.String() == named.String() }
	s.mu.Lock()
	defer s.mu.Unlock()
	for running := range s.running {
		if slices.ContainsFunc(gjson.ParseBytes(running.id).Array(), isNamed) {
			running.cancel()
		}
	}
}

func (s *session) end() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.ended = true
	if s.dropAll(); s.stream != nil {
		s.stream.end()
	}
	for running := range s.running {
		running.cancel()
	}
}
