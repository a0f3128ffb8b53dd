package metrics

import (
	"slices"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"
	dto "github.com/prometheus/client_model/go"

	"plughost/domain/cluster"
)

// Node is one process of several.
type Node interface {
	Others() []cluster.Node
	Lag() time.Duration
	Outages() int
	IsCurrent() bool
}

// WatchNode adds what only a node has.
func (m *Metrics) WatchNode(node Node) {
	m.node = node
	add := promauto.With(m.registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "plughost_nodes", Help: "Nodes that this one knows to be alive, itself included."},
		func() float64 { return float64(len(node.Others()) + 1) })
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "plughost_node_lag_seconds", Help: "The age of the oldest change that this node may not know of. At 1 it refuses all but probes and scrapes.",
	}, func() float64 { return node.Lag().Seconds() })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "plughost_database_outages_total", Help: "Times that this node lost the database."},
		func() float64 { return float64(node.Outages()) })
}

// gather names no plugin on a node that is not current, since the scraper's token may have been revoked.
func (m *Metrics) gather() ([]*dto.MetricFamily, error) {
	families, err := m.registry.Gather()
	if m.node == nil || m.node.IsCurrent() {
		return families, err
	}
	return slices.DeleteFunc(families, func(family *dto.MetricFamily) bool {
		return slices.ContainsFunc(family.GetMetric()[0].GetLabel(), func(label *dto.LabelPair) bool { return label.GetName() == "plugin" })
	}), err
}
