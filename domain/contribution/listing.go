package contribution

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// Sliced JavaScript strings may hold half a surrogate pair.
var lenient = jsontext.AllowInvalidUTF8(true)

// whole keeps a list readable when one entry repeats a key, so that only that entry is left out.
var whole = json.JoinOptions(lenient, jsontext.AllowDuplicateNames(true))

// Listing is what an MCP server says that it offers. Its JSON is part of the stored format.
type Listing struct {
	Greeting plugin.Greeting  `json:"greeting"`
	Tools    []jsontext.Value `json:"tools"`
}

// ListingKey names one user's view of one server.
type ListingKey struct {
	User         plugin.UserID
	Installation string
	ServerID     string
}

// StoredListing is a Listing, encoded, with the digest of the package that gave it.
type StoredListing struct {
	ListingKey
	PluginID string
	Digest   string
	Listing  []byte
	// Fingerprint is the same for equal listings, whoever's they are. An old row has none.
	Fingerprint string
}

func fingerprint(listing []byte) string {
	sum := sha256.Sum256(listing)
	return hex.EncodeToString(sum[:])
}

// ListingRepository stores listings. They go with their installation.
type ListingRepository interface {
	// Listings returns the user's, or everyone's for an empty user.
	Listings(ctx context.Context, user plugin.UserID) ([]StoredListing, error)
	SaveListing(ctx context.Context, listing StoredListing) error
}

// remembered is decoded on first use, so that many servers do not slow the host's start.
type remembered struct {
	identity
	encoded []byte
	// holders counts the users who were told this, under Registry.mu.
	holders int

	once     sync.Once
	greeting plugin.Greeting
	tools    []plugin.Tool
	byName   map[string]*plugin.Tool
	// skipped says why entries were left out.
	skipped []string
}

func (l *remembered) decoded(server *plugin.Server) *remembered {
	l.once.Do(func() {
		var listing Listing
		_ = json.Unmarshal(l.encoded, &listing, whole) // what is damaged is listed afresh at the next start
		l.greeting, l.byName = listing.Greeting, map[string]*plugin.Tool{}
		l.tools = make([]plugin.Tool, 0, len(listing.Tools))
		for i, definition := range listing.Tools {
			tool, err := toolOf(server, definition)
			if err == nil && l.byName[tool.Name] != nil {
				err = fmt.Errorf("another is named %q too", tool.Name)
			}
			if err != nil {
				l.skipped = append(l.skipped, fmt.Sprintf("Tool %d of its list is left out: %v.", i+1, err))
				continue
			}
			l.tools = append(l.tools, tool)
			l.byName[tool.Name] = &l.tools[len(l.tools)-1]
		}
	})
	return l
}

func toolOf(server *plugin.Server, definition jsontext.Value) (plugin.Tool, error) {
	var entry struct {
		Name        string         `json:"name"`
		Description string         `json:"description"`
		InputSchema jsontext.Value `json:"inputSchema"`
		Annotations struct {
			ReadOnly jsontext.Value `json:"readOnlyHint"`
		} `json:"annotations"`
	}
	if err := json.Unmarshal(definition, &entry, lenient); err != nil {
		return plugin.Tool{}, err
	}
	if !isName(entry.Name) {
		return plugin.Tool{}, fmt.Errorf("its name is not 1 to %d bytes of text", maxName)
	}
	tool := plugin.Tool{
		Name: entry.Name, Description: entry.Description, LowRisk: server.TrustsHints && string(entry.Annotations.ReadOnly) == "true",
		Listed: &plugin.ListedTool{ServerID: server.ID, Name: entry.Name, Definition: definition},
	}
	if entry.InputSchema.Kind() == '{' {
		tool.Parameters = entry.InputSchema
	}
	if server.ID != "" {
		tool.Name = server.ID + "_" + entry.Name
	}
	return tool, nil
}

// LoadListings reads what the servers said before, and stores what they say from now on in repo.
func (r *Registry) LoadListings(ctx context.Context, repo ListingRepository) error {
	r.repo = repo
	return r.readListings(ctx, "")
}

// readListings makes the user's listings, or everyone's for an empty user, what is stored.
func (r *Registry) readListings(ctx context.Context, user plugin.UserID) error {
	r.storing.Lock()
	defer r.storing.Unlock()
	stored, err := r.repo.Listings(ctx, user)
	if err != nil {
		return fmt.Errorf("load the servers' tools: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range stored {
		if !r.listings.has(s) {
			r.listings.put(s)
			r.changed(s.User)
			r.hub.PluginChangedHere(s.User, s.PluginID, event.Contributions)
		}
	}
	for _, holder := range r.listings.dropAllBut(user, stored) {
		r.changed(holder)
	}
	return nil
}

// Remember takes what a seat's server has listed, and says whether the list is new, and then which entries are left out.
// It counts even if it cannot be stored.
func (r *Registry) Remember(ctx context.Context, seat plugin.Seat, listing Listing) (differs bool, skipped []string, err error) {
	next := StoredListing{ListingKey: keyOf(seat.User, seat.Plugin, seat.Server), PluginID: seat.Plugin.ID, Digest: seat.Plugin.Digest}
	if next.Listing, err = json.Marshal(listing, whole); err != nil {
		return false, nil, err
	}
	next.Fingerprint = fingerprint(next.Listing)
	r.storing.Lock()
	defer r.storing.Unlock()
	r.mu.RLock()
	known := r.listings.has(next)
	r.mu.RUnlock()
	if known {
		return false, nil, nil
	}
	// Stored before anyone hears of it, since they may ask another node.
	err = r.repo.SaveListing(context.WithoutCancel(ctx), next)
	r.mu.Lock()
	kept := r.listings.put(next)
	r.changed(seat.User)
	r.mu.Unlock()
	r.hub.PluginChangedHere(seat.User, seat.Plugin.ID, event.Contributions)
	return true, kept.decoded(seat.Server).skipped, err
}

func keyOf(user plugin.UserID, p *plugin.Plugin, server *plugin.Server) ListingKey {
	return ListingKey{user, p.Installation, server.ID}
}

// listing returns what is remembered of a server that may run, or nil.
func (r *Registry) listing(user plugin.UserID, p *plugin.Plugin, server *plugin.Server) *remembered {
	if !p.MayRun(server) {
		return nil
	}
	r.mu.RLock()
	l := r.listings.get(keyOf(user, p, server))
	r.mu.RUnlock()
	if l == nil {
		return nil
	}
	return l.decoded(server)
}

// Greeting returns what a plugin that is a server last said of itself, or nil.
func (r *Registry) Greeting(user plugin.UserID, p *plugin.Plugin) *plugin.Greeting {
	if server := p.Manifest.Server(""); server != nil {
		if l := r.listing(user, p, server); l != nil {
			return &l.greeting
		}
	}
	return nil
}

// Unheard returns the servers that may run and have not listed their tools since the plugin was installed or updated.
func (r *Registry) Unheard(user plugin.UserID, p *plugin.Plugin) (servers []*plugin.Server) {
	r.mu.RLock()
	defer r.mu.RUnlock()
	for i := range p.Manifest.Servers {
		server := &p.Manifest.Servers[i]
		if l := r.listings.get(keyOf(user, p, server)); p.MayRun(server) && (l == nil || l.digest != p.Digest) {
			servers = append(servers, server)
		}
	}
	return servers
}
