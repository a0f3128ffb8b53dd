package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"plughost/domain/cluster"
)

// Node is one process of several.
type Node interface {
	Others() []cluster.Node
	Lag() time.Duration
	Outages() int
}

// WatchNode adds what only a node has. One that is not current refuses a scrape like any other request.
func (m *Metrics) WatchNode(node Node) {
	add := promauto.With(m.registry)
	add.NewGaugeFunc(prometheus.GaugeOpts{Name: "plughost_nodes", Help: "Nodes that this one knows to be alive, itself included."},
		func() float64 { return float64(len(node.Others()) + 1) })
	add.NewGaugeFunc(prometheus.GaugeOpts{
		Name: "plughost_node_lag_seconds", Help: "The age of the oldest change that this node may not know of. At 1 it refuses requests.",
	}, func() float64 { return node.Lag().Seconds() })
	add.NewCounterFunc(prometheus.CounterOpts{Name: "plughost_database_outages_total", Help: "Times that this node lost the database."},
		func() float64 { return float64(node.Outages()) })
}
