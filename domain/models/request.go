package models

import (
	"context"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

const (
	// maxRequests bounds the replies, images among them, that are in memory at once.
	maxRequests = 8
	// maxRequestsEach leaves room for others beside one busy plugin or token.
	maxRequestsEach = 4
	// maxPromptChars is the format's limit on a prompt.
	maxPromptChars = 32_768
)

// ErrKeyRefused is how a Client reports that the provider does not accept the key.
var ErrKeyRefused = errors.New("the provider refused the key")

// Client speaks to providers, once for each method call. It fails with ErrKeyRefused or a *plugin.Error that is free of the key.
type Client interface {
	Complete(ctx context.Context, m Model, prompt Prompt) (string, error)
	// Embed returns one vector for each text, all of one length. Zero dimensions are the model's own.
	Embed(ctx context.Context, m Model, texts []string, dimensions int) (Embeddings, error)
	// Draw edits the sources, or generates an image if there are none.
	Draw(ctx context.Context, m Model, request ImageRequest, sources []Source) (Picture, error)
}

// Requester is for whom a request is made: one of the user's plugins, or else one of their tokens.
type Requester struct {
	User    plugin.UserID
	Plugin  *plugin.Plugin
	TokenID string
}

type requesterKey struct {
	user              plugin.UserID
	pluginID, tokenID string
}

func (r Requester) key() requesterKey {
	if r.Plugin != nil {
		return requesterKey{user: r.User, pluginID: r.Plugin.ID}
	}
	return requesterKey{user: r.User, tokenID: r.TokenID}
}

// send waits for a place and makes one request within the timeout. It records what the provider made of the key.
func (s *Service) send(ctx context.Context, from Requester, m Model, timeout time.Duration, request func(context.Context) error) error {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout,
		plugin.Errorf(plugin.CodeTimeout, "The provider %q did not answer within %s. It may still charge for the request.", m.Provider.ID, timeout))
	defer cancel()
	own, leave := s.placesOf.join(from.key())
	defer leave()
	for _, places := range []chan struct{}{own, s.places} {
		select {
		case places <- struct{}{}:
			defer func() { <-places }()
		case <-ctx.Done():
			return plugin.Errorf(plugin.CodeRateLimited, "Too many model requests are under way. This one was not sent.")
		}
	}
	if !s.stillServes(from.User, m.Provider) {
		return plugin.Errorf(plugin.CodeNotAvailable, "The provider %q was changed or removed. The request was not sent.", m.Provider.ID)
	}

	err := request(ctx)
	switch {
	case errors.Is(err, ErrKeyRefused):
		s.mark(ctx, from.User, m.Provider, true)
		return plugin.Errorf(plugin.CodeNotAvailable, "The provider %q refused its key. The user can enter a new one at %s.", m.Provider.ID, s.settingsURL())
	case err == nil && m.Provider.Refused:
		s.mark(ctx, from.User, m.Provider, false)
	case err != nil && ctx.Err() != nil:
		return context.Cause(ctx)
	}
	return err
}

// stillServes reports whether the owner has kept an endpoint and its key while a request waited.
func (s *Service) stillServes(user plugin.UserID, chosen Provider) bool {
	for _, p := range s.Providers(user) {
		if p.ID == chosen.ID {
			return p.BaseURL == chosen.BaseURL && p.Key == chosen.Key
		}
	}
	return false
}

// Redact hides the model's key in text that came from its provider.
func (m Model) Redact(text string) string { return setup.Redact(text, m.Provider.Key) }

func checkPrompt(prompt string) error {
	if strings.TrimSpace(prompt) == "" || utf8.RuneCountInString(prompt) > maxPromptChars {
		return invalid("prompt must be text of 1 to %d characters.", maxPromptChars)
	}
	return nil
}
