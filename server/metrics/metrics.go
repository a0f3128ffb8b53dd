// Package metrics tells Prometheus how the host does. No label holds a name that a caller or a plugin's reply made up.
package metrics

import (
	"context"
	"errors"
	"net/http"
	"runtime"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"plughost/domain/setup"
)

// maxScrapes bounds the work that holders of a viewer token can ask for at once.
const maxScrapes = 4

// Sources are asked at each scrape. None may block for long.
type Sources struct {
	Installed                      func(pluginID string) bool
	WaitingCalls, Cards, Processes func() int
	AuditBacklog, AuditLost        func() int
}

// Metrics is one host's registry.
type Metrics struct {
	registry *prometheus.Registry
	// node is nil on a host without a cluster.
	node Node
	*plugins
	egress                     *prometheus.CounterVec
	refreshed, ended, unserved prometheus.Counter
	authFailures               prometheus.Counter
	sockets                    prometheus.Gauge
}

// New returns metrics at zero.
func New(version string, from Sources) *Metrics {
	m := &Metrics{registry: prometheus.NewRegistry()}
	add := promauto.With(m.registry)
	gauge := func(name, help string, read func() int) {
		add.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, func() float64 { return float64(read()) })
	}
	gauge("plughost_calls_waiting", "Calls that are waiting for the user.", from.WaitingCalls)
	gauge("plughost_cards_open", "Cards that have not been answered.", from.Cards)
	gauge("plughost_plugin_instances", "Plugins' processes, and connections to remote MCP servers.", from.Processes)
	gauge("plughost_audit_backlog_entries", "Audit entries that are not yet stored.", from.AuditBacklog)
	add.NewCounterFunc(prometheus.CounterOpts{Name: "plughost_audit_lost_entries_total", Help: "Audit entries that could not be stored."},
		func() float64 { return float64(from.AuditLost()) })
	add.NewGauge(prometheus.GaugeOpts{
		Name: "plughost_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": version, "goversion": runtime.Version()},
	}).Set(1)

	m.plugins = newPlugins(add, from.Installed)
	m.sockets = add.NewGauge(prometheus.GaugeOpts{Name: "plughost_websocket_clients", Help: "Connections to /v1/events."})
	m.authFailures = add.NewCounter(prometheus.CounterOpts{
		Name: "plughost_auth_failures_total", Help: "Requests with no valid token or sign-in code.",
	})
	m.egress = add.NewCounterVec(prometheus.CounterOpts{
		Name: "plughost_egress_requests_total", Help: "Requests to the outside, by the class of their status.",
	}, []string{"outcome"})
	refreshes := add.NewCounterVec(prometheus.CounterOpts{
		Name: "plughost_oauth_refreshes_total", Help: "Attempts to refresh an OAuth token.",
	}, []string{"outcome"})
	m.refreshed, m.ended, m.unserved = refreshes.WithLabelValues("ok"), refreshes.WithLabelValues("grant_ended"), refreshes.WithLabelValues("error")
	return m
}

// Handler serves a scrape. The runtime's collectors are made for the first, since most hosts never have one.
func (m *Metrics) Handler() http.Handler {
	scrape := sync.OnceValue(func() http.Handler {
		m.registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
		return promhttp.HandlerFor(prometheus.GathererFunc(m.gather), promhttp.HandlerOpts{MaxRequestsInFlight: maxScrapes})
	})
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.forgetUninstalled()
		scrape().ServeHTTP(w, r)
	})
}

// CountSockets counts the requests that next is serving as WebSocket clients.
func (m *Metrics) CountSockets(next http.Handler) http.Handler {
	return promhttp.InstrumentHandlerInFlight(m.sockets, next)
}

// AuthFailed counts a refused token or sign-in code.
func (m *Metrics) AuthFailed() { m.authFailures.Inc() }

// Egress counts a request to the outside by an outcome from a fixed set.
func (m *Metrics) Egress(outcome string) { m.egress.WithLabelValues(outcome).Inc() }

// CountRefreshes returns the provider with its refreshes counted.
func (m *Metrics) CountRefreshes(provider setup.Provider) setup.Provider { return counted{provider, m} }

type counted struct {
	setup.Provider
	metrics *Metrics
}

func (c counted) Refresh(ctx context.Context, grant setup.Grant, refreshToken string) (setup.Tokens, error) {
	tokens, err := c.Provider.Refresh(ctx, grant, refreshToken)
	switch {
	case err == nil:
		c.metrics.refreshed.Inc()
	case errors.Is(err, setup.ErrGrantEnded):
		c.metrics.ended.Inc()
	default:
		c.metrics.unserved.Inc()
	}
	return tokens, err
}
