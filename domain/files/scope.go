package files

import (
	"cmp"
	"context"
	"crypto/rand"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// The modes of a plugin.FileScope are also the topics of its questions.
const (
	modeRead   = interaction.TopicRead
	modeWrite  = interaction.TopicWrite
	modeDelete = interaction.TopicDelete
)

// The format's refused names, beside what the guard protects. A start or an end is that of a file's name.
var (
	secretNames  = []string{".env", ".npmrc"}
	secretStarts = []string{".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	secretEnds   = []string{".pem", ".p12", ".pfx", ".keystore"}
)

var errSecretName = refusal("Files of that name often hold credentials, and no plugin may reach them.")

// refusesName judges a path by its text. A write into .git is let through, to be asked about every time.
func refusesName(path string, mode interaction.Topic) bool {
	names := foldedNames(path)
	base := strings.ToLower(names[len(names)-1])
	return (mode != modeWrite && among(names, ".git")) || slices.Contains(secretNames, base) ||
		slices.ContainsFunc(secretStarts, func(start string) bool { return strings.HasPrefix(base, start) }) ||
		slices.ContainsFunc(secretEnds, func(end string) bool { return strings.HasSuffix(base, end) })
}

// Scoped is one process's access to the user's files, under its plugin's file scopes. Its methods may run concurrently.
type Scoped struct {
	service *Service
	seat    plugin.Seat
	holder  Holder
	// callless stands in for a session where there is none, so that what the user allows then lasts as long as the process.
	callless permission.Session
	asking   chan struct{}

	mu      sync.Mutex
	picked  string
	deletes []time.Time
}

// Occasion is the circumstances of one access.
type Occasion struct {
	User interaction.Audience
	// Callers are the sessions of the running calls. The access may be any one's, so each must allow it.
	Callers []permission.Session
	// Session is nil outside a call, and among calls of several sessions.
	Session *permission.Session
	// Permitted fails once the plugin no longer holds the permission. It is asked again after a wait.
	Permitted func() error
}

// Scoped returns the access of the process in that seat.
func (s *Service) Scoped(seat plugin.Seat) *Scoped {
	return &Scoped{
		service: s, seat: seat, holder: HolderOf(seat.User, seat.Plugin),
		callless: permission.Session{ID: rand.Text(), User: seat.User}, asking: make(chan struct{}, maxOpenQuestions),
	}
}

// PickRoot asks the user for the folder that the root userSelected stands for from then on.
func (s *Scoped) PickRoot(ctx context.Context, user interaction.Audience) (string, error) {
	var folder place
	err := s.service.askForFolder(ctx, s.holder, "", user, func(g *guard, path string) (err error) {
		folder, err = g.root(path)
		return err
	})
	if err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.picked = folder.path
	return folder.path, nil
}

// territory is where one mode works, as it is at one moment.
type territory struct {
	*guard
	plugin.FileScope
	mode  interaction.Topic
	root  place
	globs []glob
}

func (s *Scoped) scope(mode interaction.Topic) plugin.FileScope {
	for _, scope := range s.seat.Plugin.Manifest.FileScopes {
		if scope.Mode == string(mode) {
			return scope
		}
	}
	return plugin.FileScope{}
}

func (s *Scoped) territory(mode interaction.Topic) (*territory, error) {
	t := &territory{guard: s.service.guardFor(s.seat.User), FileScope: s.scope(mode), mode: mode}
	path, lacking := s.seat.Workspace, "There is no workspace: the plugin is not working for a session with an approved working directory."
	if t.userSelected() {
		s.mu.Lock()
		path, lacking = s.picked, "No directory has been picked. Call fs.requestDirectory first."
		s.mu.Unlock()
	}
	if t.isClosed() {
		return nil, errMember
	}
	if path == "" {
		return nil, plugin.Errorf(plugin.CodeNotFound, "%s", lacking)
	}
	for _, pattern := range t.Globs {
		// One that is too long to parse covers nothing.
		if g, err := parseGlob(pattern); err == nil {
			t.globs = append(t.globs, g)
		}
	}
	var err error
	if t.root, err = t.guard.root(path); err == nil && t.root.path != path {
		err = errChanged
	}
	return t, err
}

func (t *territory) userSelected() bool { return t.Root == "userSelected" }

func (t *territory) covers(relative string) bool {
	return t.userSelected() || slices.ContainsFunc(t.globs, func(g glob) bool { return g.matches(relative) })
}

// target is a path that lies in its territory and is not refused outright.
type target struct {
	*territory
	// named is the path as the plugin gave it, and path is where that leads. Both are absolute.
	named, path string
	relative    string
}

// target makes the checks that need no user. Only the target of a write may be missing.
func (s *Scoped) target(mode interaction.Topic, given string) (target, error) {
	where, err := s.territory(mode)
	if err != nil {
		return target{}, err
	}
	if len(given) > maxAbsolutePath || strings.ContainsRune(given, 0) {
		return target{}, invalid("A path has at most %d bytes, and no NUL.", maxAbsolutePath)
	}
	t := target{territory: where, named: filepath.Join(where.root.path, filepath.FromSlash(rootRelative(given)))}
	// Before any look at it, so that a plugin does not learn what exists outside.
	if !Within(t.root.path, t.named) {
		return target{}, invalid("It lies outside the root.")
	}
	if t.path = destination(t.named); !Within(t.root.path, t.path) {
		return target{}, invalid("A link leads it outside the root.")
	}
	if _, err := os.Lstat(t.path); err != nil && mode != modeWrite {
		return target{}, plainly(err)
	}
	switch {
	case t.forbidsPath(t.named) || t.forbidsPath(t.path):
		return target{}, errProtected
	case refusesName(t.named, mode) || refusesName(t.path, mode):
		return target{}, errSecretName
	}
	relative, _ := filepath.Rel(t.root.path, t.path)
	t.relative = filepath.ToSlash(relative)
	return t, nil
}

func (t target) steers() bool {
	return steers(t.named) || steers(t.path) || steersByLink(t.path, filepath.Dir(t.named))
}

// find returns what has the target's path now.
func (t target) find() (place, error) {
	found, err := t.locate(t.path)
	if err == nil && found.path != t.path {
		err = errChanged
	}
	return found, err
}

func (t target) findFile() (place, error) {
	found, err := t.find()
	if err == nil && found.info.IsDir() {
		err = invalid("It is a folder, not a file.")
	}
	return found, err
}

// about names the path that a refusal concerns.
func about(given string, err error) error { return concerning(cmp.Or(given, "."), err) }
