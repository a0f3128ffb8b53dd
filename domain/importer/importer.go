// Package importer turns the servers in MCP clients' files into plugins, with their values in the vault.
package importer

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"plughost/domain/format/clientconfig"
	"plughost/domain/plugin"
	"plughost/domain/registry"
	"plughost/domain/setup"
)

// checksAtOnce overlaps servers' first downloads without swamping a laptop.
const checksAtOnce = 4

// Importer imports servers. It is safe for concurrent use.
type Importer struct {
	Registry *registry.Registry
	Store    *setup.Store
	Folders  Folders
	// Locate returns a program's absolute path. Its error says where it was sought.
	Locate func(ctx context.Context, program Program) (string, error)
	// Check starts a plugin's servers, and Tools returns what they listed.
	Check func(ctx context.Context, user plugin.UserID, id string) error
	Tools func(user plugin.UserID, p *plugin.Plugin) []plugin.Tool
	// Describe returns what a caller may be told of an error.
	Describe func(ctx context.Context, err error) string
	// Key is secret, and the same on every node, since each step may reach another.
	Key []byte
}

// Program is a command to look for.
type Program struct {
	Name string
	// OwnPath is the PATH that the entry sets, and SearchPath the caller's.
	OwnPath, SearchPath string
	// Dir is the project whose choice of version counts, if any.
	Dir string
}

// Request asks for the servers of some files to be imported.
type Request struct {
	Files      []clientconfig.File `json:"files"`
	SearchPath string              `json:"searchPath,omitzero"`
	// Only, if it has any, lists the names or ids to import.
	Only     []string        `json:"only,omitempty"`
	Approval plugin.Approval `json:"approval,omitzero"`
	Replace  bool            `json:"replace,omitzero"`
	NoGrants bool            `json:"noGrants,omitzero"`
	// Digest is that of the review that the user accepted.
	Digest string `json:"digest,omitzero"`
}

// Review is what the owner agrees to. It holds no value.
type Review struct {
	Digest  string         `json:"digest"`
	Servers []ServerReview `json:"servers"`
	Skipped []Skipped      `json:"skipped"`
}

// ServerReview is one server's part of a Review.
type ServerReview struct {
	Review *plugin.Review `json:"review"`
	From   []Origin       `json:"from"`
	// Sealed lists the keys of the credentials whose values the file has.
	Sealed   []string     `json:"sealed"`
	EnvFile  string       `json:"envFile,omitzero"`
	Disabled bool         `json:"disabled,omitzero"`
	Reach    plugin.Reach `json:"reach"`
}

// Origin is an entry's place: its file, and the keys that lead to it there.
type Origin struct {
	File string   `json:"file"`
	Keys []string `json:"keys"`
}

// Skipped is an entry that is not imported, or a whole file if it has no Name.
type Skipped struct {
	File   string `json:"file"`
	Name   string `json:"name,omitzero"`
	Reason string `json:"reason"`
}

// Result says how each server fared.
type Result struct {
	Servers []Outcome `json:"servers"`
	Skipped []Skipped `json:"skipped"`
}

// Outcome is one server's part of a Result.
type Outcome struct {
	ID      string   `json:"id"`
	From    []Origin `json:"from"`
	Status  Status   `json:"status"`
	Tools   int      `json:"tools"`
	Message string   `json:"message,omitzero"`
}

// Status is how far a server got.
type Status string

// The statuses. With all but the last, it is installed.
const (
	Ready       Status = "ready"
	NeedsSetup  Status = "needs_setup"
	Disabled    Status = "disabled"
	Failed      Status = "failed"
	NotImported Status = "not_imported"
)

// Import returns the review, and changes nothing, unless the request has that review's digest.
func (i *Importer) Import(ctx context.Context, user plugin.UserID, request Request) (*Review, *Result, error) {
	plan, err := i.plan(ctx, user, request)
	if err != nil {
		return nil, nil, err
	}
	review, err := i.review(plan)
	if err != nil || !hmac.Equal([]byte(request.Digest), []byte(review.Digest)) {
		return review, nil, err
	}
	result := &Result{Servers: make([]Outcome, len(plan.servers)), Skipped: plan.skipped}
	var checks errgroup.Group
	checks.SetLimit(checksAtOnce)
	for n, c := range plan.servers {
		result.Servers[n] = Outcome{ID: c.review.ID, From: c.from}
		// A caller that hangs up must not leave a server without its values.
		if err := i.install(context.WithoutCancel(ctx), user, c, request); err != nil {
			result.Servers[n].Status, result.Servers[n].Message = NotImported, i.Describe(ctx, err)
		}
	}
	for n, c := range plan.servers {
		if outcome := &result.Servers[n]; outcome.Status == "" {
			checks.Go(func() error {
				i.tryOut(ctx, user, c, outcome)
				return nil
			})
		}
	}
	return nil, result, checks.Wait()
}

// review's digest covers the values too. It is keyed, so that it cannot be used to guess them.
func (i *Importer) review(p *plan) (*Review, error) {
	review := &Review{Skipped: p.skipped}
	var values []map[string]string
	for _, c := range p.servers {
		review.Servers, values = append(review.Servers, c.shown()), append(values, c.sealed.values)
	}
	mac := hmac.New(sha256.New, i.Key)
	err := json.MarshalWrite(mac, []any{review.Servers, values}, json.Deterministic(true))
	review.Digest = hex.EncodeToString(mac.Sum(nil))
	return review, err
}

// install saves the record before the values. Each is a requirement, so no call gets through in between.
func (i *Importer) install(ctx context.Context, user plugin.UserID, c *candidate, request Request) error {
	p, err := i.Registry.Install(ctx, registry.Install{
		User: user, Package: c.pkg, Source: c.review.Source, Digest: c.review.Digest, Replace: request.Replace, Approval: request.Approval,
		Offer: c.offer, NoGrants: request.NoGrants, Reach: c.reach(), Disabled: c.entry.Disabled,
	})
	if err != nil {
		return err
	}
	return i.Store.Import(ctx, setup.Scope{User: user, Plugin: p}, c.sealed.values)
}

func (i *Importer) tryOut(ctx context.Context, user plugin.UserID, c *candidate, outcome *Outcome) {
	p, err := i.Registry.Get(outcome.ID)
	switch {
	case err != nil:
	case !p.Enabled:
		outcome.Status = Disabled
		return
	case c.missing != "":
		err = refuse("%s", c.missing)
	default:
		err = i.Check(ctx, user, p.ID)
	}
	switch {
	case err == nil:
		outcome.Status, outcome.Tools = Ready, len(i.Tools(user, p))
	case plugin.CodeOf(err) == plugin.CodeSetupRequired:
		outcome.Status = NeedsSetup
	default:
		outcome.Status, outcome.Message = Failed, i.Describe(ctx, err)
	}
}
