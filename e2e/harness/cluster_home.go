package harness

import (
	"fmt"
	"maps"
	"regexp"
	"slices"

	"plughost/domain/cluster"
)

var startedAs = regexp.MustCompile(`msg=started node=(\w+)`)

// nodeName is that of the latest start.
func (h *Host) nodeName() cluster.Node {
	var starts [][]string
	Poll(h.t, "the node to log its name", func() bool {
		starts = startedAs.FindAllStringSubmatch(h.Log(), -1)
		return len(starts) > 0
	})
	return cluster.Node(starts[len(starts)-1][1])
}

// HomeOf returns which of the running nodes is the home of a member's plugin that has no service, and another node.
func (c *Cluster) HomeOf(member *Client, pluginID string) (home, other *Host) {
	c.t.Helper()
	nodes := map[cluster.Node]*Host{}
	for _, node := range c.running() {
		nodes[node.nodeName()] = node
	}
	first := cluster.First(slices.Collect(maps.Keys(nodes)), member.UserID()+"/"+pluginID)
	for name, node := range nodes {
		if name != first {
			other = node
		}
	}
	return nodes[first], other
}

// IDAtHome returns a plugin id, made from the stem, whose home is that node.
func (c *Cluster) IDAtHome(node *Host, member *Client, stem string) string {
	c.t.Helper()
	for n := 0; ; n++ {
		id := fmt.Sprint(stem, n)
		if home, _ := c.HomeOf(member, id); home == node {
			return id
		}
	}
}
