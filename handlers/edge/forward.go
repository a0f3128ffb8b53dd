package edge

import (
	"net/http"

	"plughost/domain/cluster"
)

// Node is a link that can hand a request, whose body is unread, to another node.
type Node interface {
	cluster.Link
	Forward(node cluster.Node, w http.ResponseWriter, r *http.Request)
}
