package ui

import (
	"context"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"plughost/domain/plugin"
	"plughost/domain/ui/markup"
)

const (
	// pressWindow is the format's time for a plugin to answer a press with a card.
	pressWindow = 10 * time.Minute
	// maxSpawns is more presses than a person makes while a plugin is still working on the first.
	maxSpawns = 16
)

// cardAction is the event that a press sends to the script.
type cardAction struct {
	Name     string `json:"name"`
	CallID   string `json:"callId"`
	ActionID string `json:"actionId"`
	// SpawnCallID is for a script that answers with a new card instead of replacing this one.
	SpawnCallID string `json:"spawnCallId"`
	SessionID   string `json:"sessionId,omitzero"`
	Prompt      string `json:"prompt,omitzero"`
	Time        int64  `json:"ts"`
}

type press struct {
	Card             reference
	ActionID, Prompt string
}

// Press tells a card's plugin, once, that the user pressed one of the card's buttons.
func (s *Service) Press(ctx context.Context, user plugin.UserID, callID, actionID, prompt string) error {
	p := press{reference{user, callID}, actionID, strings.TrimSpace(prompt)}
	if c, _ := s.showing(p.Card); c == nil {
		if holders := askHolder.Gather(ctx, s.link, p.Card); len(holders) > 0 {
			_, err := askPress.AskDirectly(ctx, s.link, holders[0], p)
			return err
		}
	}
	return s.pressHere(ctx, p)
}

func (s *Service) pressHere(ctx context.Context, p press) error {
	c, html := s.showing(p.Card)
	if c == nil {
		return errNoCard
	}
	switch offered, takesPrompt := markup.Offers(html, p.ActionID); {
	case !offered:
		return invalid("The card, as it now is, offers no action with that id.")
	case p.Prompt != "" && !takesPrompt:
		return invalid("That action takes no prompt.")
	}
	script, err := s.Wake(ctx, c.user, c.pluginID)
	if err != nil {
		return err
	}
	defer script.Release()

	s.mu.Lock()
	defer s.mu.Unlock()
	// Waking takes time, in which another plugin may have taken this one's id.
	if !s.mayShow(c.owner, plugin.PermissionCards) {
		return errNoCard
	}
	now, spawn := time.Now(), uuid.NewString()
	message, err := json.Marshal(cardAction{"card-action", c.CallID, p.ActionID, spawn, c.SessionID, p.Prompt, now.UnixMilli()})
	if err != nil {
		return invalid("The prompt is not valid text.")
	}
	c.pressedUntil = now.Add(pressWindow)
	c.spawns = append(c.spawns[max(len(c.spawns)+1-maxSpawns, 0):], spawn)
	script.Send("event", message)
	return nil
}

func (s *Service) showing(named reference) (c *card, html string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c = s.find(named.User, func(c *card) bool { return c.CallID == named.ID }); c != nil {
		html = c.HTML
	}
	return c, html
}
