package palette

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"plughost/domain/plugin"
)

// maxRecent is about a screenful.
const maxRecent = 24

// Repository stores the ids of each user's recent commands, newest first.
type Repository interface {
	RecentCommands(ctx context.Context) (map[plugin.UserID][]string, error)
	// SaveRecentCommands replaces the user's list.
	SaveRecentCommands(ctx context.Context, user plugin.UserID, ids []string) error
}

// History answers from memory, which committed writes keep current.
type History struct {
	repo Repository
	// writing orders writes, so that mu is never held across the database.
	writing sync.Mutex

	mu     sync.Mutex
	recent map[plugin.UserID][]string
}

// LoadHistory reads the stored lists.
func LoadHistory(ctx context.Context, repo Repository) (*History, error) {
	recent, err := repo.RecentCommands(ctx)
	if err != nil {
		return nil, fmt.Errorf("load recent commands: %w", err)
	}
	return &History{repo: repo, recent: recent}, nil
}

func (h *History) of(user plugin.UserID) []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.recent[user]
}

func (h *History) add(ctx context.Context, user plugin.UserID, id string) error {
	h.writing.Lock()
	defer h.writing.Unlock()
	earlier := h.of(user)
	if len(earlier) > 0 && earlier[0] == id {
		return nil
	}
	ids := append([]string{id}, slices.DeleteFunc(slices.Clone(earlier), func(other string) bool { return other == id })...)
	ids = ids[:min(len(ids), maxRecent)]
	if err := h.repo.SaveRecentCommands(ctx, user, ids); err != nil {
		return err
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.recent[user] = ids
	return nil
}
