package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"syscall"
	"time"

	"github.com/coder/websocket"

	"plughost/e2e/harness"
)

// soakAct is one thing that a user or an agent does, by a route and with dice of its own.
type soakAct func(s *soak, route soakRoute, dice *rand.Rand)

func oneOf[T any](dice *rand.Rand, from ...T) T { return from[dice.IntN(len(from))] }

// callAll calls every ready plugin at once.
func (s *soak) callAll(route soakRoute, dice *rand.Rand) {
	var waits []func()
	for _, id := range readyPlugins {
		c := s.converse(route, id, "")
		waits = append(waits, c.begin(oneOf(dice, 0, 0, 0, 64<<10)).succeeds)
		// Most clients never end their session.
		if dice.IntN(4) == 0 {
			waits = append(waits, c.hangUp)
		}
	}
	for _, wait := range waits {
		wait()
	}
}

// waitForUser makes a call that gets a card. Either the user grants it, or it is given up and must never run.
func (s *soak) waitForUser(route soakRoute, dice *rand.Rand, pluginID string, padding int, grant func(card harness.JSON)) {
	console, session := s.h.Watch(), s.agent.NewSession(M{"surface": "interactive"})
	defer console.Close()
	c := s.converse(route, pluginID, session)
	call := c.begin(padding)
	card := console.CardFor(call.Pending)
	endSession := func() { s.agent.OK("DELETE", "/v1/sessions/"+session, nil) }
	switch dice.IntN(6) {
	case 0:
		s.h.Cancel(card).Expect(s.t, "ok", "true")
		call.ends(notExecuted)
	case 1:
		endSession()
		call.ends(notExecuted)
		return
	case 2:
		c.withdraw(call, dice)
		console.Updated(card, "terminal", "true")
		s.ledger.forbid(call.ledgerEntry)
	default:
		grant(card)
		call.succeeds()
	}
	endSession()
}

// withdraw gives a call up in one of the ways that its route has.
func (c *soakCaller) withdraw(call soakCall, dice *rand.Rand) {
	switch way := dice.IntN(3); {
	case c.revision != oldRevision || way == 0:
		call.Withdraw()
	case way == 1:
		c.client.OK("POST", c.wire.Path, M{"jsonrpc": "2.0", "method": "notifications/cancelled", "params": M{"requestId": call.mark}})
	default:
		c.hangUp()
	}
	harness.Await(c.t, call.Done)
}

func (s *soak) pasteKey(route soakRoute, dice *rand.Rand) {
	defer s.change(keyedPlugin)()
	s.h.OK("DELETE", "/v1/plugins/"+keyedPlugin+"/secrets/token", nil)
	value := fmt.Sprint(secret, dice.Uint64())
	s.waitForUser(route, dice, keyedPlugin, 0, func(card harness.JSON) { s.h.Paste(card, value).Expect(s.t, "ok", "true") })
	// This would wake a call that was given up and is still there.
	s.h.SaveSecret(keyedPlugin, "token", value)
}

func (s *soak) signInAgain(route soakRoute, dice *rand.Rand) {
	defer s.change(signedPlugin)()
	oauth := "/v1/plugins/" + signedPlugin + "/oauth"
	s.h.OK("DELETE", oauth+"/account/accounts/"+s.h.Get(oauth).Text(firstAccount+"id"), nil)
	user := fmt.Sprint(dice.Uint32(), "@example.com")
	s.waitForUser(route, dice, signedPlugin, 0, func(card harness.JSON) {
		s.provider.SignIn(s.h.Run(card, "oauth_connect").Text("openUrl"), user)
	})
	s.connectAccount(user)
}

func (s *soak) connectAccount(user string) {
	page := s.provider.SignIn(s.h.OK("POST", "/v1/plugins/"+signedPlugin+"/oauth/account/connect", nil).Text("openUrl"), user)
	expectEqual(s.t, "the status of "+page.Body, page.Status, http.StatusOK)
}

// approve has large arguments at times, whose cards fill the sockets of clients that do not read.
func (s *soak) approve(route soakRoute, dice *rand.Rand) {
	s.waitForUser(route, dice, askingPlugin, oneOf(dice, 0, 200<<10), func(card harness.JSON) {
		s.h.Choose(card, oneOf(dice, "once", "session")).Expect(s.t, "ok", "true")
	})
}

func (s *soak) leaveARunningCall(route soakRoute, dice *rand.Rand) {
	c := s.converse(route, oneOf(dice, readyPlugins...), "")
	call := c.dispatched()
	c.withdraw(call, dice)
	close(call.release)
}

// replace reloads or updates a plugin under a running call, which must finish.
func (s *soak) replace(route soakRoute, dice *rand.Rand) {
	id := oneOf(dice, fragilePlugins...)
	defer s.change(id)()
	call := s.converse(route, id, "").dispatched()
	// A change may wait for the call, so the call cannot wait for the change.
	time.AfterFunc(time.Duration(dice.IntN(200))*time.Millisecond, func() { close(call.release) })
	if dice.IntN(2) == 0 {
		s.put(id)
	} else {
		s.h.OK("POST", "/v1/plugins/"+id+"/reload", nil)
	}
	call.succeeds()
}

// passThrough leaves behind an installation and a token that will never be seen again. Its ids come from a small set,
// since the host keeps for good each name that it has given to a plugin's tool.
func (s *soak) passThrough(route soakRoute, dice *rand.Rand) {
	id := fmt.Sprint(oneOf(dice, "ghost", "pi", "stdio"), 100+dice.IntN(4))
	defer s.change(id)()
	s.put(id)
	c := s.converse(route, id, "")
	c.begin(0).succeeds()
	guest := s.h.NewAgent(nil)
	guest.NewSession(M{})
	guest.Get("/v1/agent/roster")
	guest.Get("/v1/agent/tools?q=fetch")
	guest.Wire("/mcp/tools", oldRevision, M{}).Ask("tools/list", M{})
	s.h.OK("DELETE", "/v1/tokens/"+guest.Get("/v1/host").Text("token.id"), nil)
	s.h.OK("DELETE", "/v1/plugins/"+id, nil)
}

// crash kills the fragile plugins' processes and the spare, while they have calls running and more on the way.
func (s *soak) crash(route soakRoute, dice *rand.Rand) {
	local := fragilePlugins[:3]
	var running, racing []soakCall
	for _, id := range local {
		running = append(running, s.converse(route, id, "").dispatched())
	}
	s.noteProcesses()
	children, _ := s.h.Offspring()
	for _, id := range local {
		racing = append(racing, s.converse(oneOf(dice, soakRoutes...), id, "").begin(0))
	}
	for _, child := range children {
		if !slices.Contains(s.spared, child) && child.Runs() {
			_ = syscall.Kill(child.PID, syscall.SIGKILL)
		}
	}
	for _, call := range running {
		call.ends("_CRASHED", "may have run")
	}
	for _, call := range racing {
		call.ends()
	}
	for _, id := range local {
		s.h.OK("POST", "/v1/plugins/"+id+"/reload", nil)
	}
}

// comeAndGo opens streams and ends them, well or badly.
func (s *soak) comeAndGo(route soakRoute, dice *rand.Rand) {
	if route.revision != "" && route.path != "/mcp" {
		defer s.converse(route, oneOf(dice, readyPlugins...), "").wire.Listen(M{"toolsListChanged": true}).Close()
	}
	viewer := s.h.NewViewer()
	conn := dialEvents(s.t, s.h, oneOf(dice, s.h.Token, viewer.Token))
	revoked := dialEvents(s.t, s.h, viewer.Token)
	switch dice.IntN(3) {
	case 0:
		_ = conn.Close(websocket.StatusNormalClosure, "")
	case 1:
		harness.Must(s.t, conn.Write(s.t.Context(), websocket.MessageText, []byte("hello")))
		expectClosed(s.t, conn, websocket.StatusUnsupportedData)
	default:
		_ = conn.CloseNow()
	}
	s.h.OK("DELETE", "/v1/tokens/"+viewer.Get("/v1/host").Text("token.id"), nil)
	expectClosed(s.t, revoked, websocket.StatusPolicyViolation)
}
