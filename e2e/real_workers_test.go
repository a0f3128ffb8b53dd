package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"plughost/e2e/harness"
)

// cutOff takes a plugin's network away, and ends the test unless that took.
func (h workerHost) cutOff(pluginID string) {
	h.t.Helper()
	path := "/v1/plugins/" + pluginID + "/sandbox"
	h.OK("PUT", path, M{"network": "none"})
	h.Get(path).Expect(h.t, "grants.network", "none", "confined", "true")
}

// installCutOff installs a plugin that starts nothing before its first call, and takes its network away.
func (h workerHost) installCutOff(checkout, id string) {
	h.t.Helper()
	manifest, err := os.ReadFile(filepath.Join(checkout, id, "ghost.json"))
	harness.Must(h.t, err)
	harness.Parse(string(manifest)).Expect(h.t, "node.lifecycle", "on-demand", "launch", "")
	installed := h.CLI("install", filepath.Join(checkout, id), "--yes")
	expectEqual(h.t, "the exit code after "+installed.Stderr, installed.Code, 0)
	h.cutOff(id)
}

func TestTheOfficialPluginsWorkersAnswerWithoutANetwork(t *testing.T) {
	checkout := realCheckout(t, "PLUGHOST_REAL_GHOSTS", "makecindy/cindy-official-plugins")
	h := startWithWorkers(t, nil)
	// A worker of the test's own shows first that the setting holds on this machine.
	connect := newTether(t).script() + `await require("node:events").once(socket, "connect");`
	h.ask(connect).Expect(t, "ok", "true")
	h.Install(withWorkers(probe("offline"), nil))
	h.cutOff("offline")
	h.Call("offline", "send", workerRequest(connect)).Expect(t, "result.errorCode", "PROTOCOL_ERROR").Says(t, "result.message", "connect E")

	for _, mail := range []struct{ id, tool, key, address string }{
		{"qq-mail", "qq_mail", "qq_mail_authorization_code", "nobody@qq.com"},
		{"163-mail", "mail_163", "mail_163_authorization_code", "nobody@163.com"},
		{"icloud-mail", "icloud_mail", "icloud_mail_app_password", "nobody@icloud.com"},
		{"yahoo-mail", "yahoo_mail", "yahoo_mail_app_password", "nobody@yahoo.com"},
	} {
		password := "qzvkwhxtmbrdpnfc"
		h.installCutOff(checkout, mail.id)
		h.SaveSecret(mail.id, mail.key, password)
		h.OK("PUT", "/v1/plugins/"+mail.id+"/kv", M{"email": mail.address})
		// "The operation failed" is how these workers, and not their entry scripts or the host, report a failed lookup.
		h.Call(mail.id, mail.tool, M{"action": "list_folders"}).Expect(t, "ok", "false").Says(t, "message", "操作失败")
		h.AssertNoLeak(password)
	}

	h.installCutOff(checkout, "taptap-maker")
	h.Call("taptap-maker", "maker_ads_guide", M{}).Says(t, "result.contents.0.text", "ads integration guide")
}
