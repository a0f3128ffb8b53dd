package broker

import (
	"cmp"
	"context"
	"errors"
	"net/url"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/format/jsondoc"
	"plughost/domain/interaction"
	"plughost/domain/plugin"
	"plughost/domain/ui"
)

// The format's rates, and its lengths in UTF-16 units.
const (
	notifyGap       = 5 * time.Second
	previewGap      = 5 * time.Second
	confirmGap      = 3 * time.Second
	confirmPatience = 90 * time.Second

	maxNoticeChars   = 200
	maxSummaryChars  = 80
	maxQuestionChars = 300
	maxButtonChars   = 12
	maxPreviewChars  = 2048
)

// The format's codes, which only scripts see.
const (
	codeUnavailable   plugin.Code = "UNAVAILABLE"
	codeNobodyToShow  plugin.Code = "HOST_NOT_READY"
	codeURLNotAllowed plugin.Code = "URL_NOT_ALLOWED"
)

// plainWords trims a plugin's words for the user and strips their control characters.
func plainWords(words string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsControl(r) && r != '\n' {
			return -1
		}
		return r
	}, words))
}

// tidyWords makes words plain and checks their length.
func tidyWords(field string, words *string, least, most int) error {
	*words = plainWords(*words)
	if length := jsondoc.Chars(*words); length < least || length > most {
		return invalid("%s must have %d to %d characters.", field, least, most)
	}
	return nil
}

func (h *host) notify(_ context.Context, params jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	request, err := decode[struct {
		Text string `json:"text"`
		Tone string `json:"tone"`
	}](params)
	if err = cmp.Or(err, tidyWords("text", &request.Text, 1, maxNoticeChars)); err != nil {
		return nil, err
	}
	tone := cmp.Or(request.Tone, "info")
	if !slices.Contains([]string{"info", "success", "warning", "error"}, tone) {
		return nil, invalid("tone must be info, success, warning or error.")
	}
	if err := h.pace("notify", notifyGap); err != nil {
		return nil, err
	}
	h.Hub.Publish(h.scope.User, "ui.notify", map[string]string{"pluginId": h.scope.Plugin.ID, "text": request.Text, "tone": tone})
	return struct{}{}, nil
}

func (h *host) badge(_ context.Context, params jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	request, err := decode[struct {
		Unread  *bool  `json:"unread"`
		Summary string `json:"summary"`
	}](params)
	if err = cmp.Or(err, tidyWords("summary", &request.Summary, 0, maxSummaryChars)); err != nil {
		return nil, err
	}
	if request.Unread == nil {
		return nil, invalid("unread must be true or false.")
	}
	return struct{}{}, h.UI.SetBadge(h.scope.User, h.scope.Plugin, *request.Unread, request.Summary)
}

func (h *host) confirm(ctx context.Context, params jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	request, err := decode[struct {
		CallID      string `json:"callId"`
		Body        string `json:"body"`
		ConfirmText string `json:"confirmText"`
		CancelText  string `json:"cancelText"`
		Danger      bool   `json:"danger"`
	}](params)
	if err = cmp.Or(err,
		tidyWords("body", &request.Body, 1, maxQuestionChars),
		tidyWords("confirmText", &request.ConfirmText, 0, maxButtonChars),
		tidyWords("cancelText", &request.CancelText, 0, maxButtonChars),
	); err != nil {
		return nil, err
	}
	end, err := h.UI.BeginQuestion(h.scope.User, h.scope.Plugin)
	if err != nil {
		return nil, err
	}
	defer end()
	if err := h.pace("confirm", confirmGap); err != nil {
		return nil, err
	}
	_, err = h.audience(request.CallID).Ask(ctx, interaction.Question{
		Topic: interaction.TopicConfirm, Timeout: confirmPatience,
		Text: request.Body, ConfirmText: request.ConfirmText, CancelText: request.CancelText, Danger: request.Danger,
	})
	if err != nil && !errors.Is(err, interaction.ErrDenied) && !errors.Is(err, interaction.ErrUnanswered) {
		return nil, plugin.Errorf(codeUnavailable, "The user could not be asked: %v", err)
	}
	return map[string]bool{"confirmed": err == nil}, nil
}

func (h *host) preview(_ context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	request, err := decode[struct {
		URL string `json:"url"`
	}](params)
	if err != nil {
		return nil, err
	}
	if request.URL == "" || jsondoc.Chars(request.URL) > maxPreviewChars {
		return nil, invalid("url must have 1 to %d characters.", maxPreviewChars)
	}
	u, err := url.Parse(request.URL)
	if err != nil || !mayPreview(h.scope.Plugin.Manifest, u) {
		return nil, plugin.Errorf(codeURLNotAllowed, "url must be https, or http on loopback, at a host in preview.hosts, with no user name.")
	}
	audit.Target = u.Host
	if !h.Hub.Watched(h.scope.User) {
		return nil, plugin.Errorf(codeNobodyToShow, "No plughost console is open to show the page.")
	}
	if err := h.pace("preview", previewGap); err != nil {
		return nil, err
	}
	h.Hub.Publish(h.scope.User, "ui.preview", map[string]string{"pluginId": h.scope.Plugin.ID, "url": u.String()})
	return struct{}{}, nil
}

func mayPreview(m *plugin.Manifest, u *url.URL) bool {
	name := strings.ToLower(strings.TrimSuffix(u.Host, ":"+u.Port()))
	loopback := slices.Contains([]string{"localhost", "127.0.0.1", "[::1]"}, name)
	return (u.Scheme == "https" || u.Scheme == "http" && loopback) && u.User == nil && plugin.MatchesAny(m.PreviewHosts, name)
}

func (h *host) card(ctx context.Context, params jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	update, err := decode[ui.CardUpdate](params)
	if err != nil {
		return nil, err
	}
	var recent *ui.RecentCall
	call := h.recentCall(update.CallID)
	if call != nil {
		// A session that has been closed since leaves the card without one.
		session, _ := h.Authority.Resolve(call.Caller)
		recent = &ui.RecentCall{SessionID: session.ID}
	}
	if err := h.UI.ShowCard(ctx, h.scope.User, h.scope.Plugin, update, recent); err != nil {
		return nil, err
	}
	if call != nil {
		call.hasCard.Store(true)
	}
	return struct{}{}, nil
}
