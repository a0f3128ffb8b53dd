package palette

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
	"plughost/domain/search"
)

// maxRecent is about a screenful.
const maxRecent = 24

// Repository stores the ids of each user's recent commands, newest first.
type Repository interface {
	RecentCommands(ctx context.Context, user plugin.UserID) ([]string, error)
	// SaveRecentCommands replaces the user's list.
	SaveRecentCommands(ctx context.Context, user plugin.UserID, ids []string) error
}

// History reads a user's list when it is first wanted, and again after each write.
type History struct {
	Repo Repository

	link    cluster.Link
	writing sync.Mutex
	recent  search.Cache[[]string]
}

// Join keeps the lists the same as on the other nodes.
func (h *History) Join(link cluster.Link) {
	h.link = link
	link.Follow("recent_commands", func(_ context.Context, write cluster.Write) error {
		h.recent.Forget(write.User)
		return nil
	})
}

func (h *History) of(user plugin.UserID) ([]string, error) {
	ids, err := h.recent.Get(user, 0, func() ([]string, error) { return h.Repo.RecentCommands(context.Background(), user) })
	if err != nil {
		return nil, fmt.Errorf("load recent commands: %w", err)
	}
	return ids, nil
}

func (h *History) add(ctx context.Context, user plugin.UserID, id string) error {
	if earlier, _ := h.of(user); len(earlier) > 0 && earlier[0] == id {
		return nil
	}
	release, err := cluster.Exclude(ctx, h.link, &h.writing, "recent commands", string(user))
	if err != nil {
		return err
	}
	defer release()
	earlier, err := h.Repo.RecentCommands(ctx, user)
	if err != nil {
		return err
	}
	defer h.recent.Forget(user)
	ids := append([]string{id}, slices.DeleteFunc(earlier, func(other string) bool { return other == id })...)
	return h.Repo.SaveRecentCommands(ctx, user, ids[:min(len(ids), maxRecent)])
}
