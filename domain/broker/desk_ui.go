package broker

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"strings"
	"time"

	"plughost/domain/plugin"
	"plughost/domain/ui"
)

// Words past these lengths are cut. The first two are the format's.
const (
	maxTitleChars = 100
	maxBodyChars  = 240
	maxToastChars = 500
	// maxLinkBytes is what browsers and mail programs reliably open.
	maxLinkBytes = 8 << 10
)

// These only stop a flood: a plugin that answers to what a person does stays far below them.
var (
	notices  = allowance{"notices", 50, 200 * time.Millisecond}
	openings = allowance{"requests to open or close something", 30, 500 * time.Millisecond}
	copies   = allowance{"texts to the clipboard", 100, 100 * time.Millisecond}
)

// shortWords makes a plugin's words fit to show.
func shortWords(words string, most int) string {
	count := 0
	for i := range words {
		if count++; count > most {
			words = words[:i]
			break
		}
	}
	return plainWords(words)
}

type toastInput struct {
	Message string `json:"message"`
	Level   string `json:"level"`
}

func (h *host) showToast(_ context.Context, in toastInput) (any, error) {
	tone := cmp.Or(map[string]string{"success": "success", "warn": "warning", "warning": "warning", "error": "error"}[in.Level], "info")
	return nil, h.toast(in.Message, tone)
}

func (h *host) toast(text, tone string) error {
	if text = shortWords(text, maxToastChars); text == "" {
		return invalid("There is no text to show.")
	}
	return h.announce(notices, "ui.notify", map[string]string{"text": text, "tone": tone})
}

type noticeInput struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

func (h *host) showNotice(_ context.Context, in noticeInput) (any, error) {
	if in.Title != "" && in.Body != "" {
		in.Title += ": "
	}
	return nil, h.toast(in.Title+in.Body, "info")
}

type notificationReply struct {
	Shown      bool   `json:"shown"`
	Permission string `json:"permission"`
}

func (h *host) showNativeNotification(_ context.Context, in noticeInput) (any, error) {
	data := map[string]string{"title": cmp.Or(shortWords(in.Title, maxTitleChars), h.scope.Plugin.Manifest.Name)}
	if body := shortWords(in.Body, maxBodyChars); body != "" {
		data["body"] = body
	}
	watched := h.Hub.Watched(h.scope.User)
	return notificationReply{watched, permissionToNotify(watched)}, h.announce(notices, "ui.nativeNotification", data)
}

func (h *host) notificationPermission(context.Context, noInput) (any, error) {
	return permissionToNotify(h.Hub.Watched(h.scope.User)), nil
}

func permissionToNotify(watched bool) string {
	if watched {
		return "granted"
	}
	return "unknown"
}

func (h *host) openPanel(_ context.Context, in noticeInput) (any, error) {
	if err := h.spend(openings); err != nil {
		return nil, err
	}
	return nil, h.UI.OpenPanel(h.scope.User, h.scope.Plugin, ui.Panel{Title: shortWords(in.Title, maxTitleChars), Workspace: h.seat.Workspace})
}

func (h *host) closePanel(context.Context, noInput) (any, error) {
	if err := h.spend(openings); err != nil {
		return nil, err
	}
	h.UI.ClosePanel(h.scope.User, h.scope.Plugin, h.seat.Workspace)
	return nil, nil
}

type linkInput struct {
	URL string `json:"url"`
}

func (in linkInput) target() string { return siteOf(in.URL) }

// siteOf leaves out of a URL all that may be private.
func siteOf(link string) string {
	u, err := url.Parse(strings.TrimSpace(link))
	if err != nil {
		return ""
	}
	return cmp.Or(strings.ToLower(u.Host), u.Scheme)
}

func (h *host) openExternal(_ context.Context, in linkInput) (any, error) {
	if len(in.URL) > maxLinkBytes {
		return nil, plugin.Errorf(plugin.CodeTooLarge, "url is longer than %d bytes.", maxLinkBytes)
	}
	u, err := url.Parse(strings.TrimSpace(in.URL))
	if err != nil || (u.Scheme != "mailto" && !onTheWeb(u)) {
		return nil, invalid("url must be an http, https or mailto link, with no user name.")
	}
	return nil, h.announce(openings, "ui.openExternal", map[string]string{"url": u.String()})
}

func onTheWeb(u *url.URL) bool {
	return slices.Contains([]string{"http", "https"}, u.Scheme) && u.Hostname() != "" && u.User == nil
}
