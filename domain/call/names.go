package call

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
	"errors"
	"fmt"
	"strings"
	"sync"

	"plughost/domain/plugin"
)

// NamePrefix starts the name under which a plugin's tool is listed directly.
const NamePrefix = "plugin_"

const (
	// maxToolName leaves room for a client's "mcp__plughost__" within the 64 characters that models' APIs take.
	maxToolName = 49
	// markChars of base 32 are 50 bits: too many for a plugin to find a tool whose mark is another's.
	markChars = 10
	// minNamedID is what a shortened name keeps of the plugin's id, however long the tool's name is.
	minNamedID = 10
	// maxStoredNames bounds a plugin that keeps inventing tools. Its further ones get marked names, which need no record.
	maxStoredNames = 4000
)

// ToolRef says which tool is meant.
type ToolRef struct {
	PluginID string
	Tool     string
}

// StoredName is a name that has been given out. It outlives its plugin, so it never comes to mean another's tool.
type StoredName struct {
	Name string
	ToolRef
}

// ErrNameTaken means that another node has given out one of the names.
var ErrNameTaken = errors.New("a tool's name is taken")

// NameRepository stores each user's names.
type NameRepository interface {
	ToolNames(ctx context.Context, user plugin.UserID) ([]StoredName, error)
	// AddToolNames stores all of them, or none and fails with ErrNameTaken.
	AddToolNames(ctx context.Context, user plugin.UserID, names []StoredName) error
}

func safe(text string) string {
	return strings.Map(func(r rune) rune {
		if ('a' <= r && r <= 'z') || ('A' <= r && r <= 'Z') || ('0' <= r && r <= '9') {
			return r
		}
		return '_'
	}, text)
}

func (t ToolRef) plainName() string { return NamePrefix + safe(t.PluginID) + "_" + safe(t.Tool) }

// markedName depends on nothing but the tool, and its hyphen sets it apart from every plain name.
func (t ToolRef) markedName() string {
	const room = maxToolName - len(NamePrefix+"_-") - markChars
	id, tool := safe(t.PluginID), safe(t.Tool)
	id = id[:min(len(id), max(minNamedID, room-len(tool)))]
	tool = tool[:min(len(tool), room-len(id))]
	digest := sha256.Sum256([]byte(t.PluginID + "\x00" + t.Tool))
	return NamePrefix + id + "_" + tool + "-" + strings.ToLower(base32.StdEncoding.EncodeToString(digest[:])[:markChars])
}

// names knows what one user's names mean. No name ever changes, so what it lacks of another node's shows when it gives one.
type names struct {
	mu     sync.RWMutex
	byName map[string]ToolRef
	// byPlugin holds each plugin's names by tool.
	byPlugin map[string]map[string]string
}

func (c *Catalogue) namesOf(user plugin.UserID) (*names, error) {
	return c.names.Get(user, 0, func() (*names, error) {
		stored, err := c.repo.ToolNames(context.Background(), user)
		if err != nil {
			return nil, fmt.Errorf("load tool names: %w", err)
		}
		n := &names{byName: map[string]ToolRef{}, byPlugin: map[string]map[string]string{}}
		n.remember(stored)
		return n, nil
	})
}

func (n *names) remember(stored []StoredName) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range stored {
		if n.byPlugin[s.PluginID] == nil {
			n.byPlugin[s.PluginID] = map[string]string{}
		}
		n.byName[s.Name], n.byPlugin[s.PluginID][s.Tool] = s.ToolRef, s.Name
	}
}

// meaning knows no name while they cannot be read, which the user's shelf then reports.
func (c *Catalogue) meaning(user plugin.UserID, name string) (tool ToolRef, known bool) {
	if n, err := c.namesOf(user); err == nil {
		n.mu.RLock()
		defer n.mu.RUnlock()
		tool, known = n.byName[name]
	}
	return tool, known
}

// give names each tool, and stores the names that are new.
func (c *Catalogue) give(user plugin.UserID, tools []*NamedTool) error {
	for {
		n, err := c.namesOf(user)
		if err != nil {
			return err
		}
		added := n.propose(tools)
		if len(added) == 0 {
			return nil
		}
		if err = c.repo.AddToolNames(context.Background(), user, added); err == nil {
			n.remember(added)
		}
		if !errors.Is(err, ErrNameTaken) {
			return err
		}
		c.names.Forget(user)
	}
}

// propose names each tool, and returns the names to store. Of two that want one name, the earlier gets it.
func (n *names) propose(tools []*NamedTool) (added []StoredName) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	addedBy, taken := map[string]int{}, map[string]bool{}
	for _, t := range tools {
		ref, own := ToolRef{t.PluginID, t.Tool}, n.byPlugin[t.PluginID]
		if t.Name = own[t.Tool]; t.Name != "" {
			continue
		}
		t.Name = ref.plainName()
		_, held := n.byName[t.Name]
		full := len(own)+addedBy[t.PluginID] >= maxStoredNames
		if held || full || taken[t.Name] || len(t.Name) > maxToolName {
			t.Name = ref.markedName()
		}
		if _, held := n.byName[t.Name]; held || taken[t.Name] {
			// Two tools that were made to have one mark: the later is left out.
			t.Name = ""
			continue
		}
		if taken[t.Name] = true; !full {
			added = append(added, StoredName{t.Name, ref})
			addedBy[t.PluginID]++
		}
	}
	return added
}
