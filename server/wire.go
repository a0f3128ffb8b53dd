package server

import (
	"context"
	"log/slog"
	"net/netip"
	"net/url"
	"runtime/debug"
	"time"

	"plughost/domain/broker"
	"plughost/domain/call"
	"plughost/domain/cluster"
	"plughost/domain/contribution"
	"plughost/domain/event"
	"plughost/domain/files"
	"plughost/domain/interaction"
	"plughost/domain/market"
	"plughost/domain/media"
	"plughost/domain/models"
	"plughost/domain/palette"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
	"plughost/domain/ui"
	"plughost/handlers/authserver"
	"plughost/handlers/console"
	"plughost/handlers/edge"
	"plughost/handlers/pages"
	"plughost/server/datadir"
	"plughost/server/egress"
	"plughost/server/engine"
	"plughost/server/logging"
	"plughost/server/metrics"
	"plughost/server/native"
	"plughost/server/oauth"
	"plughost/server/pglink"
	"plughost/storage"
)

// startSettles is when the garbage of the start is given back. An idle host would keep it for minutes.
const startSettles = 500 * time.Millisecond

// services is the object graph, built once.
type services struct {
	dir           datadir.Dir
	shared        datadir.Dir // holds plugins' own data; dir itself on a personal install
	db            *storage.DB
	self          cluster.Node
	link          cluster.Link // nil on a personal install
	node          *pglink.Link // the same
	log           *slog.Logger
	metrics       *metrics.Metrics
	changes       *event.Changes
	hub           *event.Hub
	team          *permission.Team
	outside       *egress.Client
	audit         *storage.AuditLog
	memberFiles   storage.MemberFiles
	contributions *contribution.Registry
	logs          *registry.Logs
	native        *native.Launcher
	broker        *broker.Broker
	palette       *palette.Palette
	dev           *registry.Dev
	grants        *permission.Grants
	calls         *broker.Calls
	market        *market.Market
	media         *media.Library
	files         *files.Service
	models        *models.Service
	ui            *ui.Service
	origin        *pages.Endpoints
	sites         *pages.Sites
	edge          *edge.Edge
	registry      *registry.Registry
	instances     *registry.Instances
	store         *setup.Store
	accounts      *setup.Accounts
	coordinator   *setup.Coordinator
	board         *interaction.Board
	gate          *call.Gate
	callback      *console.Callback
	authServer    *authserver.Server
}

func (h *Host) wire(ctx context.Context, dir datadir.Dir, publicURL *url.URL, listening netip.AddrPort, log *slog.Logger) error {
	s, config, locale := &h.services, h.config, h.config.locale()
	changes, hub := &event.Changes{}, &event.Hub{}

	db, err := h.openDatabase(ctx, dir)
	if err != nil {
		return err
	}
	h.closers = append(h.closers, db.Close)
	h.wireMetrics()
	if err := h.wireLink(ctx, db, log); err != nil {
		return err
	}
	audit := storage.NewAuditLog(db, log, hub.AuditChanged)
	audit.Observe = s.metrics.Observe
	h.onClose(audit.Flush)

	authority, err := permission.Load(ctx, db, changes)
	if err != nil {
		return err
	}
	if s.grants, err = permission.LoadGrants(ctx, db, changes); err != nil {
		return err
	}
	s.dir, s.db, s.log, s.changes, s.hub, s.audit, s.calls = dir, db, log, changes, hub, audit, &broker.Calls{}
	s.edge = &edge.Edge{Authority: authority, PublicURL: publicURL, Log: log, AuthLog: logging.Sparing(log), OnRefused: s.metrics.AuthFailed}
	if s.link != nil {
		authority.Join(s.link)
		s.grants.Join(s.link, func(user plugin.UserID, root string) { s.instances.Evict(user, root) })
	}
	if err := h.wireOwnerToken(ctx, authority, dir); err != nil {
		return err
	}
	if err := h.wireTeam(ctx); err != nil {
		return err
	}

	scripts, err := engine.New(config.Scripts, log)
	if err != nil {
		return err
	}
	h.onClose(scripts.Close)
	packages, err := h.openPackages()
	if err != nil {
		return err
	}
	s.registry = &registry.Registry{Repo: db, Packages: packages, Changes: changes, Locale: locale, Log: log}
	if s.link != nil {
		s.registry.Join(s.link, packages)
	}
	h.wireNative()
	runtimes := h.wireRuntimes(scripts)
	s.registry.Compiler = runtimes
	if err := s.registry.Load(ctx); err != nil {
		return err
	}
	s.native.Sweep()

	s.contributions, s.logs = contribution.NewRegistry(s.registry, hub, changes), registry.NewLogs(changes)
	s.logs.AnnounceTo(hub)
	if err := s.contributions.LoadListings(ctx, db); err != nil {
		return err
	}
	outside := egress.New("plughost/" + config.Version)
	s.outside, outside.Observe = outside, s.metrics.Egress
	if err := h.wireClients(ctx); err != nil {
		return err
	}
	if err := h.wireFiles(ctx); err != nil {
		return err
	}
	if err := h.wireModels(ctx); err != nil {
		return err
	}
	s.callback = &console.Callback{Locale: locale}
	redirects := &oauth.Redirects{PublicURL: h.URL, Own: listening, Callback: s.callback}
	h.onClose(redirects.Wait)
	s.board = interaction.NewBoard(hub, changes)
	s.store = setup.NewStore(db, s.registry, s.models, changes)
	s.store.Machine = setup.Machine{Home: s.files.Machine.Home, CheckGrants: s.native.CheckGrants}
	if config.Team() {
		s.store.IsAdmin, s.callback.Console = authority.IsAdmin, h.URL
	}
	s.accounts = setup.NewAccounts(s.store, db, s.metrics.CountRefreshes(oauth.NewProvider(outside)), redirects, log)
	if err := h.wireDiscovery(); err != nil {
		return err
	}
	h.onClose(s.accounts.Close)
	s.callback.Accounts = s.accounts
	// Before the coordinator, so that a call that a new value wakes finds no server with the old one.
	changes.Subscribe(func(change event.Change) { s.instances.ValuesChanged(change) })
	s.coordinator = setup.NewCoordinator(s.store, s.accounts, s.board, config.SetupTimeout, h.URL)
	changes.Subscribe(hub.Announce)
	s.joinCards()

	s.instances = &registry.Instances{
		Registry: s.registry, Launcher: runtimes, Connect: h.wireUpstream(), Hub: hub, Idle: config.IdleTimeout, Log: log,
		Contributions: s.contributions, Logs: s.logs, Budgets: config.budgets(), OnCrash: s.announceCrash, Values: savedValues{s.store},
	}
	s.origin = &pages.Endpoints{
		Edge: s.edge, Store: s.store, Accounts: s.accounts, Coordinator: s.coordinator, Board: s.board, Instances: s.instances,
		Media: s.media, Models: s.models, Locale: locale,
	}
	s.origin.Init()
	if err := h.wirePages(listening); err != nil {
		return err
	}
	if err := h.wireEmbedding(ctx); err != nil {
		return err
	}
	h.wireUI()
	s.broker = &broker.Broker{
		Plugins: s.registry, Contributions: s.contributions, Logs: s.logs,
		Accounts: s.accounts, Store: s.store, Authority: authority, Grants: s.grants, Board: s.board, Hub: hub, Calls: s.calls,
		Files: s.files, Media: s.media, Models: s.models, UI: s.ui,
		Transport: outside, Origin: s.origin, Channels: s.sites, Audit: audit, Locale: locale, Log: log,
	}
	s.instances.Hosts = s.broker
	if err := h.wireDesk(ctx); err != nil {
		return err
	}
	h.wireWorkers()
	s.gate = &call.Gate{
		Contributions: s.contributions,
		Authority:     authority, Grants: s.grants, Files: s.files, Calls: s.calls,
		Registry: s.registry, Instances: s.instances, Store: s.store, Accounts: s.accounts,
		Coordinator: s.coordinator, Board: s.board, Audit: audit, ConsoleURL: h.URL, CallTimeout: config.CallTimeout, Log: log,
	}

	s.instances.OnNotice, s.contributions.OnChange = s.gate.Notice, s.gate.ToolsChanged
	changes.Subscribe(s.gate.Changed)

	h.wirePalette()
	h.wireDev()
	if err := h.startProcesses(ctx); err != nil {
		return err
	}
	h.onClose(s.registry.Leave)
	s.dev.Resume()
	h.onClose(s.dev.Close)
	if err := h.wireMarket(ctx); err != nil {
		return err
	}
	settled := time.AfterFunc(startSettles, debug.FreeOSMemory)
	h.onClose(func() { settled.Stop() })
	return s.accounts.Resume(ctx)
}
