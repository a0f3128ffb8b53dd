package cluster

import (
	"bytes"
	"crypto/sha256"
	"slices"
	"strings"
)

// nodeMark needs no escape in a URL or a header.
const nodeMark = "~"

// Sign adds this node's name to the id of something that only its memory holds. A nil link adds nothing.
func Sign(link Link, id string) string {
	if link == nil {
		return id
	}
	return id + nodeMark + string(link.Self())
}

// Unsigned undoes Sign.
func Unsigned(id string) string {
	id, _, _ = strings.Cut(id, nodeMark)
	return id
}

// Holder returns the node that signed an id, or "" unless that is another than this one. Anyone can write such a
// name, so it only says where to look.
func Holder(link Link, id string) (node Node, alive bool) {
	if link == nil {
		return "", false
	}
	_, name, _ := strings.Cut(id, nodeMark)
	if node = Node(name); node == "" || node == link.Self() {
		return "", false
	}
	return node, slices.Contains(link.Others(), node)
}

// Heir is for an id that has no holder, or whose holder is gone. It returns the live node that takes it, or "" for this one. All nodes
// choose the same, and keep to it when another leaves.
func Heir(link Link, id string) Node {
	if heir := First(slices.Concat(link.Others(), []Node{link.Self()}), id); heir != link.Self() {
		return heir
	}
	return ""
}

// First returns the node that ranks highest for an id, by rendezvous hashing.
func First(nodes []Node, id string) Node {
	rank := func(node Node) []byte {
		sum := sha256.Sum256([]byte(id + string(node)))
		return sum[:]
	}
	return slices.MaxFunc(nodes, func(a, b Node) int { return bytes.Compare(rank(a), rank(b)) })
}
