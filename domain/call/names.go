package call

import (
	"context"
	"crypto/sha256"
	"encoding/base32"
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
	User plugin.UserID
	Name string
	ToolRef
}

// NameRepository stores the names.
type NameRepository interface {
	ToolNames(ctx context.Context) ([]StoredName, error)
	// AddToolNames stores all of them or none.
	AddToolNames(ctx context.Context, names []StoredName) error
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

// names knows what each name that was given out means.
type names struct {
	repo NameRepository

	mu     sync.RWMutex
	byName map[owned]ToolRef
	// byPlugin holds each plugin's names by tool.
	byPlugin map[owned]map[string]string
}

type owned struct {
	user plugin.UserID
	key  string
}

func loadNames(ctx context.Context, repo NameRepository) (*names, error) {
	n := &names{repo: repo, byName: map[owned]ToolRef{}, byPlugin: map[owned]map[string]string{}}
	stored, err := repo.ToolNames(ctx)
	n.remember(stored)
	return n, err
}

func (n *names) remember(stored []StoredName) {
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, s := range stored {
		owner := owned{s.User, s.PluginID}
		if n.byPlugin[owner] == nil {
			n.byPlugin[owner] = map[string]string{}
		}
		n.byName[owned{s.User, s.Name}], n.byPlugin[owner][s.Tool] = s.ToolRef, s.Name
	}
}

func (n *names) meaning(user plugin.UserID, name string) (ToolRef, bool) {
	n.mu.RLock()
	defer n.mu.RUnlock()
	tool, known := n.byName[owned{user, name}]
	return tool, known
}

// give names each tool, and stores the names that are new. Of two that want one name, the earlier
// gets it. Only one call runs at a time, so it reads without the lock.
func (n *names) give(user plugin.UserID, tools []*NamedTool) error {
	var added []StoredName
	addedBy, taken := map[string]int{}, map[string]bool{}
	for _, t := range tools {
		ref, own := ToolRef{t.PluginID, t.Tool}, n.byPlugin[owned{user, t.PluginID}]
		if t.Name = own[t.Tool]; t.Name != "" {
			continue
		}
		t.Name = ref.plainName()
		_, held := n.byName[owned{user, t.Name}]
		full := len(own)+addedBy[t.PluginID] >= maxStoredNames
		if held || full || taken[t.Name] || len(t.Name) > maxToolName {
			t.Name = ref.markedName()
		}
		if _, held := n.byName[owned{user, t.Name}]; held || taken[t.Name] {
			// Two tools that were made to have one mark: the later is left out.
			t.Name = ""
			continue
		}
		if taken[t.Name] = true; !full {
			added = append(added, StoredName{user, t.Name, ref})
			addedBy[t.PluginID]++
		}
	}
	if len(added) == 0 {
		return nil
	}
	if err := n.repo.AddToolNames(context.Background(), added); err != nil {
		return err
	}
	n.remember(added)
	return nil
}
