package metrics

import (
	"slices"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"plughost/domain/plugin"
)

// Neither can be a plugin's id or one of the host's codes.
const (
	unknownPlugin = "(unknown)"
	otherOutcome  = "other"
)

// outcomes are the codes that get a series of their own. A plugin can answer with any code that it likes.
var outcomes = []plugin.Code{
	"ok", plugin.CodeGhostNotFound, plugin.CodeDisabledInWorkdir, plugin.CodeGhostAsleep, plugin.CodeToolNotFound,
	plugin.CodeAttachmentInvalid, plugin.CodeDirInvalid, plugin.CodeGhostCrashed, plugin.CodeTimeout, plugin.CodeInternal,
	plugin.CodeSetupRequired, plugin.CodeSetupCancelled, plugin.CodeDisabledInPlan, plugin.CodeApprovalRequired,
	plugin.CodeToolTimeout, plugin.CodeToolFailed, plugin.CodePluginCrashed, plugin.CodePluginUnloaded, plugin.CodeLoadFailed,
	plugin.CodeToolDenied, plugin.CodeServerError, plugin.CodeCancelled, plugin.CodeInvalidRequest, plugin.CodePermissionDenied,
	plugin.CodeNotFound, plugin.CodeTooLarge, plugin.CodeRateLimited, plugin.CodeNotAvailable, plugin.CodeInvalidArgument,
	plugin.CodeLimitExceeded, plugin.CodeBusy, plugin.CodeNetwork,
}

// plugins holds the series that each installed plugin has.
type plugins struct {
	installed       func(id string) bool
	calls, crashes  *prometheus.CounterVec
	duration, waits *prometheus.HistogramVec

	mu     sync.Mutex
	series map[string]*series
}

// series spares each call the hashing of its labels.
type series struct {
	label    string
	ok       prometheus.Counter
	duration prometheus.Observer
}

func newPlugins(add promauto.Factory, installed func(string) bool) *plugins {
	byPlugin := []string{"plugin"}
	return &plugins{
		installed: installed, series: map[string]*series{},
		calls: add.NewCounterVec(prometheus.CounterOpts{Name: "plughost_calls_total", Help: "Calls that have ended."}, []string{"plugin", "outcome"}),
		crashes: add.NewCounterVec(prometheus.CounterOpts{
			Name: "plughost_plugin_crashes_total", Help: "Plugins' processes that ended by themselves.",
		}, byPlugin),
		duration: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "plughost_call_duration_seconds", Help: "How long calls took, apart from waiting for the user.",
			Buckets: []float64{.00025, .001, .005, .025, .1, .25, 1, 2.5, 10, 30, 120, 330},
		}, byPlugin),
		waits: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "plughost_call_wait_seconds", Help: "How long calls waited for the user, of those that did.",
			Buckets: []float64{1, 5, 15, 45, 120, 300, 600},
		}, byPlugin),
	}
}

// Observe counts the calls and crashes in a batch of the audit log, which has them all and is off their path.
func (p *plugins) Observe(batch []plugin.AuditEntry) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range batch {
		switch entry := &batch[i]; entry.Action {
		case "call":
			p.observeCall(entry)
		case "plugin.crash":
			p.crashes.WithLabelValues(p.of(entry.PluginID).label).Inc()
		}
	}
}

func (p *plugins) observeCall(entry *plugin.AuditEntry) {
	s := p.of(entry.PluginID)
	switch known := slices.Index(outcomes, plugin.Code(entry.Outcome)); {
	case known == 0:
		s.ok.Inc()
	case known > 0:
		p.calls.WithLabelValues(s.label, string(outcomes[known])).Inc()
	default:
		p.calls.WithLabelValues(s.label, otherOutcome).Inc()
	}
	s.duration.Observe((entry.Duration - entry.Wait).Seconds())
	if entry.Wait > 0 {
		p.waits.WithLabelValues(s.label).Observe(entry.Wait.Seconds())
	}
}

func (p *plugins) of(id string) *series {
	if p.series[id] == nil && !p.installed(id) {
		id = unknownPlugin
	}
	if p.series[id] == nil {
		// A host that is never scraped must not keep them either.
		p.dropUninstalled()
		p.series[id] = &series{id, p.calls.WithLabelValues(id, string(outcomes[0])), p.duration.WithLabelValues(id)}
		// From zero, so that increase() sees the first crash.
		p.crashes.WithLabelValues(id)
	}
	return p.series[id]
}

func (p *plugins) forgetUninstalled() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.dropUninstalled()
}

func (p *plugins) dropUninstalled() {
	for id := range p.series {
		if id != unknownPlugin && !p.installed(id) {
			delete(p.series, id)
			for _, family := range []*prometheus.MetricVec{p.calls.MetricVec, p.crashes.MetricVec, p.duration.MetricVec, p.waits.MetricVec} {
				family.DeletePartialMatch(prometheus.Labels{"plugin": id})
			}
		}
	}
}
