package console

import (
	_ "embed"
	"html"
	"net/http"
	"strings"

	"plughost/domain/setup"
)

//go:embed callback.html
var callbackHTML string

type callbackText struct{ Connected, Return, Failed string }

var callbackTexts = map[string]callbackText{
	"en":    {"Connected", "You can close this tab.", "The sign-in did not finish"},
	"zh-CN": {"已连接", "现在可以关闭此标签页。", "登录未完成"},
	"ja":    {"接続しました", "このタブは閉じてかまいません。", "サインインが完了しませんでした"},
	"ko":    {"연결되었습니다", "이 탭을 닫아도 됩니다.", "로그인이 완료되지 않았습니다"},
}

// Callback ends a sign-in. The single-use state is what authorises it, so any origin may deliver
// it: some providers' pages do so by script.
type Callback struct {
	Accounts *setup.Accounts
	Locale   string
	// Console is set on a team's host, where the state is not enough. The redirect goes on to the console, which
	// posts it with the token of whoever is signed in there.
	Console string
}

func (c *Callback) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	secure(w, "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("Access-Control-Allow-Origin", "*")
	if r.Method != http.MethodGet {
		w.Header().Set("Access-Control-Allow-Private-Network", "true")
		w.WriteHeader(http.StatusNoContent)
		return
	}
	if c.Console != "" {
		// In the fragment, which no server or log sees again.
		w.Header().Set("Location", c.Console+"/connected#"+r.URL.Query().Encode())
		w.WriteHeader(http.StatusSeeOther)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	text := callbackTexts[c.Locale]
	name, err := c.Accounts.Complete(r.Context(), r.URL.Query())
	outcome, mark, title, detail := "ok", "✓", name+" · "+text.Connected, text.Return
	if err != nil {
		outcome, mark, title, detail = "failed", "!", text.Failed, err.Error()
		w.WriteHeader(http.StatusBadRequest)
	}
	_, _ = strings.NewReplacer(
		"{{lang}}", html.EscapeString(c.Locale), "{{outcome}}", outcome, "{{mark}}", mark,
		"{{title}}", html.EscapeString(title), "{{detail}}", html.EscapeString(detail),
	).WriteString(w, callbackHTML)
}
