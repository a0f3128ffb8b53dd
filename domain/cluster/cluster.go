// Package cluster is what the nodes of one host know of each other. A personal install has no Link: a service
// that must agree with its twins on other nodes has a Join method, which only a node's wiring calls.
package cluster

import (
	"context"
	"crypto/rand"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
)

// Node names one process of the host. A process that starts again is another node.
type Node string

// NewNode returns a name that is fit for an id or a DNS label.
func NewNode() Node { return Node(strings.ToLower(rand.Text()[:12])) }

// Subject is a kind of stored thing that nodes keep in memory.
type Subject string

// Write says that another node has committed a change. It only ever means "read it again".
// An empty User or Key stands for all of them.
type Write struct {
	User plugin.UserID
	Key  string
}

// ShortOutage is how long a waiting call or an open socket holds out for the database. It covers a restart or a failover.
const ShortOutage = 30 * time.Second

// ErrGone means that the node asked has ended, or did not answer. It may have acted.
var ErrGone = plugin.Errorf(plugin.CodeNotAvailable, "The node that held this has stopped, or cannot be reached.")

// ErrUnsent is the ErrGone of a direct question on which the node surely did not act.
var ErrUnsent = fmt.Errorf("%w", ErrGone)

// ErrOutOfTouch means that this node may have missed a change, and so does nothing.
var ErrOutOfTouch = plugin.Errorf(plugin.CodeNotAvailable, "This node is out of touch with the database, and does nothing until that is back.")

// Link joins a node to the others. Listeners are added while the host is being wired, and never hear their own node.
// They and the reloads run one at a time, in the order of the commits, so none may wait on Current, Settle, Ask or Lock.
type Link interface {
	Self() Node
	// Others lists the nodes that are alive, from memory.
	Others() []Node
	// OnMeet hears of a node that knows nothing of this one's memory: a new one, or every one after either side lost
	// its connection. OnLeave hears of one that has ended, or of all when this node loses its own connection.
	OnMeet(func(Node))
	OnLeave(func(Node))

	// Follow has reload hear of each Write to the subject, and of the zero Write whenever some may have been missed,
	// the start included. It must be quick. After an error the node is not Current until a full reload succeeds.
	Follow(subject Subject, reload func(context.Context, Write) error)
	// FollowAhead is Follow for revocations, which no other subject's reload holds up.
	FollowAhead(subject Subject, reload func(context.Context, Write) error)
	// Current returns nil if this node has heard of every write older than a second. It costs an atomic load if so.
	// A node that is catching up waits for a moment; one that has lost the database returns ErrOutOfTouch at once.
	Current(ctx context.Context) error
	// IsCurrent is Current with no wait, and AwaitCurrent one that also waits through an outage, until ctx ends.
	IsCurrent() bool
	AwaitCurrent(ctx context.Context) error
	// Settle returns once each node has dealt with every write so far and all that this one has told, or is no longer
	// Current. The caller holds no lock.
	Settle(ctx context.Context)

	// Tell sends a message of any size to the others, sealed, in order and without blocking. It is lost on a node
	// that is out of touch. It passes through the database, so it never holds a call's arguments.
	Tell(topic string, message jsontext.Value)
	// Hear's listener must not block.
	Hear(topic string, listener func(from Node, message jsontext.Value))
	// Ask puts a question to one node, at most once, by the way that Tell takes. A *plugin.Error comes back as one.
	Ask(ctx context.Context, node Node, topic string, question []byte) ([]byte, error)
	// AskDirectly is Ask over a connection between the two nodes, for what the database must never see.
	AskDirectly(ctx context.Context, node Node, topic string, question []byte) ([]byte, error)
	// Answer serves both, each question in a goroutine of its own.
	Answer(topic string, answer func(ctx context.Context, question []byte) ([]byte, error))

	// Lock waits until this caller alone, in the whole cluster, holds the name. Locks cost no connection each.
	Lock(ctx context.Context, name ...string) (Lock, error)
	// TryLock returns nil if another holds it.
	TryLock(ctx context.Context, name ...string) (Lock, error)
}

// Lock is held until it is released or its node loses the database.
type Lock interface {
	// Lost is closed once another node may hold it.
	Lost() <-chan struct{}
	// Contested is how much longer an earlier holder may not know of its loss. A database that has restarted or failed
	// over has forgotten every lock, and a node that it could not tell finds that out only by the silence.
	Contested() time.Duration
	Release()
}
