package registry

import (
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/contribution"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// maxWorkspaces is how many working directories one plugin has a process for.
const maxWorkspaces = 16

// ErrChanged means that the plugin changed after the gate looked at it. Nothing has run.
var ErrChanged = errors.New("the plugin changed")

// Launcher starts a plugin's process.
type Launcher interface {
	// Launch returns once the plugin has loaded; a plugin that cannot is a *plugin.ExitError.
	Launch(ctx context.Context, launch plugin.Launch) (plugin.Process, error)
}

// Hosts hands out the capabilities of one user's process of one plugin.
type Hosts interface {
	Host(seat plugin.Seat) plugin.Host
}

// Instances runs one process for each user, plugin and workspace, from its first use until it is idle.
type Instances struct {
	Registry *Registry
	Launcher Launcher
	// Connect starts or reaches the seat's MCP server, and returns a plugin.Connection.
	Connect       func(ctx context.Context, launch plugin.Launch) (plugin.Process, error)
	Hosts         Hosts
	Hub           *event.Hub
	Contributions *contribution.Registry
	Logs          *Logs
	Budgets       Budgets
	// OnCrash hears of each process that ended by itself. It must not block.
	OnCrash func(seat plugin.Seat, cause string)
	Values  Values
	// OnNotice hears the notifications of a plugin that is an MCP server. It must not block.
	OnNotice func(from plugin.Seat, method string, params jsontext.Value)
	// Idle is how long a process that is not resident outlives its last use.
	Idle time.Duration
	Log  *slog.Logger
	// Sharing is nil on a personal install.
	Sharing *Sharing

	supervisors sync.WaitGroup
	spawning    chan struct{}
	surveys     chan struct{}

	mu    sync.Mutex
	slots map[slotKey]*slot
	live  map[*Instance]struct{} // those of older versions that are finishing calls included
	// queued holds the servers whose survey waits for its turn.
	queued map[slotKey]bool
	// followed counts the clients that are subscribed to each resource of a server.
	followed map[slotKey]map[string]int
	closed   bool
}

type slotKey struct {
	user     plugin.UserID
	pluginID string
	// workspace is empty for the main process, whose slot holds what is known of the plugin's health.
	workspace string
	// server is set for an MCP server that the plugin brings, which has a health of its own.
	server string
}

func (k slotKey) health() slotKey {
	return slotKey{user: k.user, pluginID: k.pluginID, server: k.server}
}

// Place says which of a plugin's processes is meant. The zero value is its main one.
type Place struct {
	Workspace string
	// Server is the id of an MCP server that the plugin brings. All workspaces share it.
	Server string
}

func keyFor(user plugin.UserID, p *plugin.Plugin, place Place) slotKey {
	key := slotKey{user: user, pluginID: p.ID, server: place.Server}
	if p.Manifest.Runtime.PerWorkspace && place.Server == "" {
		key.workspace = place.Workspace
	}
	return key
}

type slot struct {
	key      slotKey
	current  *Instance
	crashes  []time.Time
	failure  string
	failedAt time.Time
	fused    bool
	restarts int
	retry    *time.Timer
	services map[string]ServiceStatus
}

// Start follows the change bus and starts the resident plugins.
func (s *Instances) Start() {
	s.slots, s.live = map[slotKey]*slot{}, map[*Instance]struct{}{}
	s.queued, s.followed = map[slotKey]bool{}, map[slotKey]map[string]int{}
	s.spawning, s.surveys = make(chan struct{}, 4*runtime.GOMAXPROCS(0)), make(chan struct{}, maxSurveys)
	s.Registry.instances = s
	s.Registry.Changes.Subscribe(s.changed)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.Sharing != nil {
		s.Sharing.init()
	}
	for _, p := range s.Registry.Where(mayRunUncalled) {
		s.runUncalled(p.ID, p)
	}
}

// runUncalled starts what a plugin runs by itself, under s.mu. It returns the main process of a personal install's, or nil.
func (s *Instances) runUncalled(pluginID string, p *plugin.Plugin) *Instance {
	if s.Sharing != nil {
		s.reassign(pluginID, p)
		return nil
	}
	if p == nil {
		return nil
	}
	defer s.surveyLater(plugin.LocalUser, p)
	return s.startResident(plugin.LocalUser, p)
}

// Acquire returns p's running process, starting it if need be. The caller must Release it.
// waited reports that the process was not running yet, so that time has passed.
func (s *Instances) Acquire(ctx context.Context, user plugin.UserID, p *plugin.Plugin, place Place) (_ *Instance, waited bool, _ error) {
	return s.acquire(ctx, user, p, place, true)
}

func (s *Instances) acquire(ctx context.Context, user plugin.UserID, p *plugin.Plugin, place Place, wanted bool) (_ *Instance, waited bool, _ error) {
	key, shared := keyFor(user, p, place), s.Sharing != nil
	if shared && wanted {
		s.noteUse(ctx, user, p)
	}
	s.mu.Lock()
	if shared {
		s.relent(key)
	}
	instance, err := s.instance(p, key)
	if err != nil {
		s.mu.Unlock()
		return nil, false, err
	}
	instance.users++
	waited, instance.wanted = !instance.running, instance.wanted || wanted
	s.mu.Unlock()

	select {
	case <-instance.started:
		err = instance.startErr
	case <-ctx.Done():
		err = context.Cause(ctx)
	}
	if err != nil {
		instance.Release()
		return nil, waited, err
	}
	return instance, waited, nil
}

// Wake is WakeIn for the plugin's main process.
func (s *Instances) Wake(ctx context.Context, user plugin.UserID, pluginID string) (*Instance, error) {
	return s.WakeIn(ctx, user, pluginID, "")
}

// WakeIn is Acquire for the plugin as it now is, on behalf of a page, card or command rather than a call.
func (s *Instances) WakeIn(ctx context.Context, user plugin.UserID, pluginID, workspace string) (*Instance, error) {
	for {
		p, err := s.Registry.Get(pluginID)
		if err != nil {
			return nil, err
		}
		if !p.Enabled || p.LoadError != "" {
			return nil, plugin.Errorf(plugin.CodeGhostAsleep, "%s is disabled, or did not load.", p.Manifest.Name)
		}
		if instance, _, err := s.Acquire(ctx, user, p, Place{Workspace: workspace}); !errors.Is(err, ErrChanged) {
			return instance, err
		}
	}
}

// AwaitLoad is Load for a caller that makes do with what is known.
func (s *Instances) AwaitLoad(ctx context.Context, user plugin.UserID, p *plugin.Plugin) {
	_ = s.Load(ctx, user, p)
}

// Load waits while a plugin that Loads is doing so, since only then are its contributions known. Under Sharing it starts
// one whose are not, and fails if there is no room for that. Any other failure shows in the plugin's Status.
func (s *Instances) Load(ctx context.Context, user plugin.UserID, p *plugin.Plugin) error {
	if !p.Manifest.Runtime.Loads {
		return nil
	}
	if s.Sharing != nil {
		return s.loadUnknown(ctx, user, p)
	}
	s.mu.Lock()
	var loading *Instance
	if place := s.slots[slotKey{user: user, pluginID: p.ID}]; place != nil && place.current != nil && !place.current.running {
		loading = place.current
	}
	s.mu.Unlock()
	if loading != nil {
		select {
		case <-loading.started:
		case <-ctx.Done():
		}
	}
	return nil
}

// Scripts returns a seat for each user and plugin whose script is running and that the change concerns.
func (s *Instances) Scripts(change event.Change) (seats []plugin.Seat) {
	seen := map[pluginKey]bool{}
	for _, i := range s.concerned(change) {
		if key := (pluginKey{i.key.user, i.key.pluginID}); i.seat.Server == nil && !seen[key] {
			seen[key], seats = true, append(seats, i.seat)
		}
	}
	return seats
}

func (s *Instances) concerned(change event.Change) (instances []*Instance) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for i := range s.live {
		if i.key.concernedBy(change) {
			instances = append(instances, i)
		}
	}
	return instances
}

func (k slotKey) concernedBy(change event.Change) bool {
	return change.Concerns(k.user) && (change.PluginID == "" || change.PluginID == k.pluginID)
}

// SendAll hands a message to each of the user's running processes of a plugin.
func (s *Instances) SendAll(user plugin.UserID, pluginID, topic string, message jsontext.Value) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for instance := range s.live {
		if instance.key.user == user && instance.key.pluginID == pluginID && instance.seat.Server == nil {
			instance.Send(topic, message)
		}
	}
}

// instance runs under s.mu, which changes also take: a disabled plugin is never started behind their back.
func (s *Instances) instance(p *plugin.Plugin, key slotKey) (*Instance, error) {
	if s.closed {
		return nil, errStopping
	}
	if current, _ := s.Registry.Get(p.ID); current != p || !p.Enabled {
		return nil, ErrChanged
	}
	if s.Sharing != nil && !s.Sharing.IsMember(key.user) {
		return nil, errRemoved
	}
	place := s.slot(key.health())
	if place.fused {
		return nil, s.errDown(p, place)
	}
	if key.workspace != "" {
		if s.slots[key] == nil && !s.makeRoom(key) {
			return nil, plugin.Errorf(plugin.CodeLimitExceeded, "%s is busy in %d other working directories.", p.Manifest.Name, maxWorkspaces)
		}
		place = s.slots[key]
	}
	if place != nil && place.current != nil {
		if place.current.plugin.SameRun(p) && (!place.current.away || place.current.isAway()) {
			return place.current, nil
		}
		place.current.drain()
	}
	evicted, err := s.makeWay(p, key)
	if err != nil {
		return nil, err
	}
	place = s.slot(key)
	place.current = s.launch(p, place, evicted)
	return place.current, nil
}

// makeRoom stops the process that has been unused longest if the plugin has all that it may have.
func (s *Instances) makeRoom(key slotKey) bool {
	var count int
	var oldest *Instance
	for i := range s.live {
		if i.key.user != key.user || i.key.pluginID != key.pluginID || i.key.workspace == "" || i.slot.current != i {
			continue
		}
		if count++; i.users == 0 && (oldest == nil || i.lastUsed.Before(oldest.lastUsed)) {
			oldest = i
		}
	}
	if count >= maxWorkspaces && oldest != nil {
		oldest.stop(errUnused)
	}
	return count < maxWorkspaces || oldest != nil
}

func (s *Instances) slot(key slotKey) *slot {
	place := s.slots[key]
	if place == nil {
		place = &slot{key: key}
		s.slots[key] = place
	}
	return place
}

var errStopping = plugin.Errorf(plugin.CodeGhostAsleep, "plughost is stopping.")

// startResident returns the process that a resident plugin has or is getting, or nil.
func (s *Instances) startResident(user plugin.UserID, p *plugin.Plugin) *Instance {
	if !p.Enabled || !p.Manifest.Runtime.Resident || (s.Sharing != nil && s.holding(user, p.ID) == nil) {
		return nil
	}
	// A refusal here means that the plugin is down or going away, which its state shows.
	instance, _ := s.instance(p, keyFor(user, p, Place{}))
	if instance != nil {
		instance.promote()
	}
	return instance
}

func (s *Instances) revive(user plugin.UserID, pluginID string) {
	if p, err := s.Registry.Get(pluginID); err == nil {
		s.startResident(user, p)
	}
}

// Close stops every process and waits for it.
func (s *Instances) Close() {
	s.mu.Lock()
	s.closed = true
	if s.Sharing != nil {
		for key := range s.Sharing.duties {
			s.dismiss(key)
		}
	}
	for instance := range s.live {
		instance.stop(errStopping)
	}
	s.mu.Unlock()
	s.supervisors.Wait()
}
