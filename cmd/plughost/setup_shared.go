package main

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"plughost/domain/plugin"
	"plughost/handlers/rest"
)

// do acts on the team's credentials under --shared.
func (w *wizard) do(ctx context.Context, method, path string, body, result any) error {
	if w.shared && strings.HasPrefix(path, w.path) {
		path += "?shared=true"
	}
	return w.client.do(ctx, method, path, body, result)
}

// giveable returns the items of a group that this run can set up. Settings and model providers are never shared.
func (w *wizard) giveable(group plugin.AssessedGroup) []plugin.Item {
	return slices.DeleteFunc(slices.Clone(group.Items), func(item plugin.Item) bool {
		return item.Shared || w.shared && (item.Kind == plugin.RequirePluginConfig || item.Kind == plugin.RequireClientConfig)
	})
}

// passOver says why nothing is asked for a group, which is an error if the plugin cannot run without it.
func (w *wizard) passOver(group plugin.AssessedGroup) error {
	switch label := oneLine(group.Items[0].Label); {
	case w.shared:
		say("%s stays each member's own.", label)
	case group.Satisfied():
		say("%s is provided by the team.", label)
	default:
		return fmt.Errorf("%s must come from an administrator, who runs `plughost setup %s --shared`", label, w.plugin.ID)
	}
	return nil
}

// lacksSharedAccount is true of a remote server's sign-in too, which counts as satisfied until the server has asked.
func (w *wizard) lacksSharedAccount(ctx context.Context, items []plugin.Item) bool {
	if !w.shared || len(items) != 1 || items[0].Kind != plugin.RequireOAuth {
		return false
	}
	_, key, _ := strings.Cut(items[0].Ref, ":")
	status, err := w.signInStatus(ctx, key)
	return err == nil && len(status.Accounts) == 0
}

// withdraw deletes each of the team's credentials for the plugin.
func (w *wizard) withdraw(ctx context.Context) error {
	var signIns rest.OAuthList
	var kinds rest.ConnectionList
	values, err := w.values(ctx)
	err = cmp.Or(err, w.refresh(ctx), w.do(ctx, http.MethodGet, w.path+"/oauth", nil, &signIns), w.do(ctx, http.MethodGet, w.path+"/connections", nil, &kinds))
	remove := func(segments ...string) {
		path := w.path
		for _, segment := range segments {
			path += "/" + url.PathEscape(segment)
		}
		if err == nil {
			err = w.do(ctx, http.MethodDelete, path, nil, nil)
		}
	}
	for _, signIn := range signIns.Oauth {
		for _, account := range signIn.Accounts {
			remove("oauth", signIn.Key, "accounts", account.ID)
		}
		remove("oauth", signIn.Key, "client")
	}
	for _, kind := range kinds.Connections {
		for _, connection := range kind.Connections {
			remove("connections", kind.Key, connection.ID)
		}
	}
	for _, value := range values {
		remove("secrets", value.Key)
	}
	if err == nil {
		fmt.Printf("The team shares nothing for %s now. Each member gives their own.\n", oneLine(w.plugin.Name))
	}
	return err
}
