package bench

import (
	"bytes"
	"slices"
	"testing"
	"time"

	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
)

// The call waits on one node, its card shows on a second, which runs the plugin, and the key arrives at a third. Timed from the request that
// saves the key to the call's result, with the plugin's start and a commit that waits for the disk.
func BenchmarkClusterResume(b *testing.B) {
	nodes := harness.StartClusterOn(b, postgres.StartDurable(b), 3)
	showing, _ := nodes.HomeOf(nodes.Client, "echo")
	others := slices.DeleteFunc(slices.Clone(nodes.Nodes), func(node *harness.Host) bool { return node == showing })
	waiting, saving := others[0], others[1]
	waiting.Install(echoPlugin("echo").WithFile("main.js", paddedScript()))
	session, call := echoGhost{waiting, waiting.NewAgent(nil).Token}.attendedCall("REST")
	console, agent, owner := showing.Watch(), dial(b, waiting), dial(b, saving)
	b.Cleanup(func() { agent.Close(); owner.Close() })

	for _, way := range []struct {
		name string
		save func(card harness.JSON) exchange
	}{
		{"card", func(card harness.JSON) exchange { return pasteKey(saving, card) }},
		{"settings", func(harness.JSON) exchange {
			save := newExchange(saving, saving.Token, "/v1/plugins/echo/secrets/token", "", `{"value":"`+benchKey+`"}`, `{"ok":true}`)
			save.request = bytes.Replace(save.request, []byte("POST"), []byte("PUT"), 1)
			return save
		}},
	} {
		b.Run(way.name, func(b *testing.B) {
			measure(b, func() time.Duration {
				waiting.OK("DELETE", "/v1/plugins/echo/secrets/token", nil)
				stopPlugin(waiting, "echo")
				_, err := agent.Write(call.request)
				harness.Must(b, err)
				save := way.save(console.Next("interaction.request", "sessionId", session))
				time.Sleep(spareRest)
				defer func() { harness.Must(b, owner.receive(save)) }()
				return timed(func() {
					_, err := owner.Write(save.request)
					harness.Must(b, err)
					harness.Must(b, agent.receive(call))
				})
			})
		})
	}
}
