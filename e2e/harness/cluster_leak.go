package harness

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"regexp"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/jackc/pgx/v5"

	"plughost/e2e/harness/postgres"
)

// Recording holds the notifications that have passed through the database. It does not outlast a restart of that.
type Recording struct {
	cluster  *Cluster
	conn     *pgx.Conn
	raw      strings.Builder
	opened   strings.Builder
	fragment string
}

// RecordNotifications listens from now on.
func (c *Cluster) RecordNotifications() *Recording {
	c.t.Helper()
	r := &Recording{cluster: c, conn: postgres.Connect(c.t, c.DatabaseURL)}
	_, err := r.conn.Exec(context.Background(), `LISTEN plughost_writes; LISTEN plughost_messages; LISTEN recorded`)
	Must(c.t, err)
	return r
}

// Raw returns every payload so far, as whoever runs the database could read it.
func (r *Recording) Raw() string {
	r.catchUp()
	return r.raw.String()
}

// Opened returns the topic and the content of every message so far, unsealed.
func (r *Recording) Opened() string {
	r.catchUp()
	return r.opened.String()
}

func (r *Recording) catchUp() {
	t := r.cluster.t
	ctx, cancel := context.WithTimeout(context.Background(), Patience)
	defer cancel()
	_, err := r.conn.Exec(ctx, `NOTIFY recorded`)
	Must(t, err)
	for {
		n, err := r.conn.WaitForNotification(ctx)
		Must(t, err)
		if n.Channel == "recorded" {
			return
		}
		fmt.Fprintln(&r.raw, n.Payload)
		if sender, rest, _ := strings.Cut(n.Payload, " "); n.Channel == "plughost_messages" {
			if r.fragment += rest[1:]; rest[0] == '.' {
				r.open(sender, r.fragment)
				r.fragment = ""
			}
		}
	}
}

func (r *Recording) open(sender, sealed string) {
	key := orPanic(hkdf.Key(sha256.New, orPanic(base64.StdEncoding.DecodeString(r.cluster.VaultKey)), nil, "plughost link", 32))
	key = orPanic(hkdf.Key(sha256.New, key, []byte(sender), "plughost messages", 32))
	aead := orPanic(cipher.NewGCMWithRandomNonce(orPanic(aes.NewCipher(key))))
	var batch []struct {
		Topic string `json:"topic"`
		Body  []byte `json:"body"`
		Fault struct {
			Error []byte `json:"error"`
		} `json:"fault"`
	}
	Must(r.cluster.t, json.Unmarshal(orPanic(aead.Open(nil, nil, orPanic(base64.StdEncoding.DecodeString(sealed)), nil)), &batch))
	for _, message := range batch {
		if content := string(message.Body) + string(message.Fault.Error); content != "" {
			fmt.Fprintln(&r.opened, message.Topic, content)
		}
	}
}

var binaryColumn = regexp.MustCompile(`\\\\x([0-9a-f]{2})+`)

// Dump returns the whole database, with binary columns as the text that they hold.
func (c *Cluster) Dump() string {
	c.t.Helper()
	return binaryColumn.ReplaceAllStringFunc(postgres.Dump(c.t, c.DatabaseURL), func(column string) string {
		return string(orPanic(hex.DecodeString(strings.TrimPrefix(column, `\\x`))))
	})
}

// AssertNoLeak searches what Host.AssertNoLeak does on every node and through the balancer, and the database.
func (c *Cluster) AssertNoLeak(secrets ...string) {
	c.t.Helper()
	c.Note(c.Dump())
	for _, host := range append([]*Host{c.Host}, c.Nodes...) {
		host.AssertNoLeak(secrets...)
	}
}
