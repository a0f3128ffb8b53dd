package harness

import (
	"crypto/rand"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"plughost/e2e/harness/postgres"
)

// Cluster is several plughost processes on one database, with one shared directory and one stand-in internet.
type Cluster struct {
	// Host is the load balancer, which is the public URL. It has an owner token of the local user's, and no process.
	*Host
	Nodes []*Host
	// Postgres is nil unless the test may stop the database.
	Postgres    *postgres.Server
	DatabaseURL string
	SharedDir   string
	VaultKey    string

	flags    []string
	balancer *balancer
}

// StartCluster runs that many nodes with the flags until the test ends. With a People's Flags they serve a team.
func StartCluster(t testing.TB, nodes int, flags ...string) *Cluster {
	t.Helper()
	return startCluster(t, nil, postgres.Database(t), nodes, flags)
}

// StartClusterOn is StartCluster on a server of the test's own, which it may stop.
func StartClusterOn(t testing.TB, server *postgres.Server, nodes int, flags ...string) *Cluster {
	t.Helper()
	return startCluster(t, server, server.Database(t), nodes, flags)
}

func startCluster(t testing.TB, server *postgres.Server, databaseURL string, nodes int, flags []string) *Cluster {
	t.Helper()
	key := make([]byte, 32)
	_, _ = rand.Read(key)
	c := &Cluster{
		Host: Unstarted(t), Postgres: server, DatabaseURL: databaseURL, VaultKey: base64.StdEncoding.EncodeToString(key),
		flags: flags, balancer: startBalancer(t),
	}
	c.URL, c.SharedDir = c.balancer.server.URL, filepath.Join(c.home, "shared")
	for range nodes {
		c.AddNode()
	}
	return c
}

// AddNode starts one more node. Kill, Stop and Serve work on it as on any host.
func (c *Cluster) AddNode() *Host {
	c.t.Helper()
	return c.addNode(c.DatabaseURL)
}

// AddNodeOnCable starts a node whose way to the database the test can break.
func (c *Cluster) AddNodeOnCable() (*Host, *Cable) {
	c.t.Helper()
	database, err := url.Parse(c.DatabaseURL)
	Must(c.t, err)
	cable := NewCable(c.t, database.Host)
	database.Host = cable.Addr
	return c.addNode(database.String()), cable
}

func (c *Cluster) addNode(databaseURL string) *Host {
	c.t.Helper()
	node := &Host{t: c.t, home: c.t.TempDir(), Net: c.Net, flags: slices.Concat([]string{"--shared-dir", c.SharedDir, "--public-url", c.URL}, c.flags)}
	node.Dir = filepath.Join(node.home, "data")
	node.Env = append([]string{"PLUGHOST_VAULT_KEY=" + c.VaultKey, "PLUGHOST_DATABASE_URL=" + databaseURL}, c.Env...)
	node.ServeUntilCleanup()
	c.Nodes = append(c.Nodes, node)
	c.balancer.add(strings.TrimPrefix(node.URL, "http://"))
	if c.Client == nil {
		c.Client = c.As(node.OK("POST", "/v1/tokens", M{"role": "owner", "name": "balancer"}).Text("token"))
	}
	return node
}

// On returns a client with the same token for another node, or for the balancer.
func (c *Client) On(node *Host) *Client {
	return &Client{Token: c.Token, Header: c.Header.Clone(), host: node}
}

// AwaitReady waits until every node that runs is ready and knows of all the others, as after an outage or a kill.
func (c *Cluster) AwaitReady() {
	c.t.Helper()
	AwaitTogether(c.t, c.running())
}

func (c *Cluster) running() []*Host {
	return slices.DeleteFunc(slices.Clone(c.Nodes), func(node *Host) bool { return node.process == nil })
}

// AwaitTogether waits until the nodes are ready, and know of each other and of no more.
func AwaitTogether(t testing.TB, nodes []*Host) {
	t.Helper()
	for _, node := range nodes {
		Poll(t, "a node to be ready and know the others", func() bool {
			return node.Do("GET", "/readyz", nil).Status == http.StatusOK &&
				strings.Contains(node.Do("GET", "/metrics", nil).Body, fmt.Sprintf("\nplughost_nodes %d\n", len(nodes)))
		})
	}
}

// Poll waits for a state that no event announces.
func Poll(t testing.TB, what string, reached func() bool) {
	t.Helper()
	for deadline := time.Now().Add(Patience); !reached(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}
