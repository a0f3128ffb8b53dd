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

// Press tells a card's plugin, once, that the user pressed one of the card's buttons.
func (s *Service) Press(ctx context.Context, user plugin.UserID, callID, actionID, prompt string) error {
	c, html := s.showing(user, callID)
	if c == nil {
		return errNoCard
	}
	prompt = strings.TrimSpace(prompt)
	switch offered, takesPrompt := markup.Offers(html, actionID); {
	case !offered:
		return invalid("The card, as it now is, offers no action with that id.")
	case prompt != "" && !takesPrompt:
		return invalid("That action takes no prompt.")
	}
	script, err := s.Wake(ctx, user, c.pluginID)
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
	message, err := json.Marshal(cardAction{"card-action", callID, actionID, spawn, c.SessionID, prompt, now.UnixMilli()})
	if err != nil {
		return invalid("The prompt is not valid text.")
	}
	c.pressedUntil = now.Add(pressWindow)
	c.spawns = append(c.spawns[max(len(c.spawns)+1-maxSpawns, 0):], spawn)
	script.Send("event", message)
	return nil
}

func (s *Service) showing(user plugin.UserID, callID string) (c *card, html string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c = s.find(func(c *card) bool { return c.user == user && c.CallID == callID }); c != nil {
		html = c.HTML
	}
	return c, html
}
