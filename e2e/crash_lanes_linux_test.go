package e2e

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"plughost/e2e/harness"
)

// crashLane writes one thing over and over, and is the model of it: after a crash the host must show
// the state of the last acknowledged write, or that of the one write that was under way.
type crashLane struct {
	name string
	// plan returns a write, and the state that it leads to. serial is new each time.
	plan func(state string, serial int, random *rand.Rand) (next string, send func() harness.Reply)
	read func() string
	// recover, if set, mends what a write that was cut short may rightly have broken, and returns the state.
	recover func() string
	// okAt, if set, is a path in the reply that must be true as well.
	okAt string

	state, pending                     string
	serial, acknowledged, landed, lost int
}

// step reports whether its write was acknowledged. Only the host's death may prevent that.
func (l *crashLane) step(t *testing.T, random *rand.Rand, killed *atomic.Bool) bool {
	l.serial++
	next, send := l.plan(l.state, l.serial, random)
	l.pending = next
	switch reply := send(); {
	case reply.Err != nil && killed.Load():
		return false
	case reply.Status != 200 || l.okAt != "" && !reply.Get(l.okAt).Bool():
		t.Errorf("%s, from %.40q to %.40q: %d %.500s (%v)", l.name, l.state, next, reply.Status, reply.Body, reply.Err)
		return false
	}
	l.state = next
	l.acknowledged++
	return true
}

func (l *crashLane) verify(t *testing.T) {
	switch got := l.read(); got {
	case l.state:
		l.lost++
	case l.pending:
		l.landed++
		l.state = got
	default:
		t.Errorf("%s is %.60q, but %.60q was acknowledged and %.60q under way", l.name, got, l.state, l.pending)
	}
	if l.recover != nil {
		l.state = l.recover()
	}
}

func crashLanes(t *testing.T, h *harness.Host, packages *crashPackages) []*crashLane {
	token := key("token")
	token["inject"].(M)["hosts"] = []string{otherHost}
	h.Install(probe("keyed", token).With(M{"fs": true}).Requiring())
	h.Install(piWithSettings())
	packages.lanes = []*crashLane{packages.lane(t, h, probe("ghost")), packages.lane(t, h, harness.PIProbe("desk"))}
	return slices.Concat(packages.lanes, []*crashLane{
		crashSecretLane(t, h),
		crashValueLane("kv", "", func(value string) harness.Reply { return h.Do("PUT", "/v1/plugins/keyed/kv", M{"value": value}) },
			func() string { return h.Get("/v1/plugins/keyed/kv").Text("value") }),
		crashValueLane("settings", "", func(value string) harness.Reply { return h.Do("PATCH", "/v1/plugins/p/settings", M{"extra": value}) },
			func() string { return h.Get("/v1/plugins/p/settings").Text("values.extra") }),
		crashValueLane("file", "result.ok", func(value string) harness.Reply {
			return h.Call("keyed", "send", fsWrite("data", "a/b.txt", value)["args"])
		}, func() string {
			return h.Call("keyed", "send", fsRequest("read", "data", "a/b.txt", nil)["args"]).Expect(t, "ok", "true").Text("result.content")
		}),
		crashRefreshLane(t, h),
	})
}

// crashValueLane writes values of up to several pages, each different throughout.
func crashValueLane(name, okAt string, write func(value string) harness.Reply, read func() string) *crashLane {
	return &crashLane{name: name, okAt: okAt, read: read, plan: func(_ string, serial int, random *rand.Rand) (string, func() harness.Reply) {
		value := strings.Repeat(fmt.Sprint(serial, ","), 1+random.IntN(2000))
		return value, func() harness.Reply { return write(value) }
	}}
}

// crashSecretLane reads a secret back as the service gets it.
func crashSecretLane(t *testing.T, h *harness.Host) *crashLane {
	const path = "/v1/plugins/keyed/secrets/token"
	return &crashLane{
		name: "secret",
		plan: func(state string, serial int, random *rand.Rand) (string, func() harness.Reply) {
			if state != "" && random.IntN(5) == 0 {
				return "", func() harness.Reply { return h.Do("DELETE", path, nil) }
			}
			value := fmt.Sprint(secret, serial)
			return value, func() harness.Reply { return h.Do("PUT", path, M{"value": value}) }
		},
		read: func() string {
			reply := h.Call("keyed", "fetch", M{"url": "https://" + otherHost + "/"})
			if reply.Text("result.status") != "200" {
				harness.Contains(t, reply.Body, "SETUP_REQUIRED")
				return ""
			}
			requests := h.Net.Requests(otherHost)
			return strings.TrimPrefix(requests[len(requests)-1].Header.Get("Authorization"), "Bearer ")
		},
	}
}

// crashRefreshLane has each call renew a sign-in. Its state is how many times the stored refresh token has been rotated.
func crashRefreshLane(t *testing.T, h *harness.Host) *crashLane {
	h.Install(probe("signed", signIn("account", nil)))
	provider := h.NewProvider(authHost, apiHost)
	var first int
	refreshTokens := func() []string {
		return slices.DeleteFunc(slices.Clone(provider.Issued()[first:]), func(issued string) bool { return !strings.HasPrefix(issued, "refresh-") })
	}
	connect := func() {
		first = len(provider.Issued())
		page := provider.SignIn(h.OK("POST", "/v1/plugins/signed/oauth/account/connect", nil).Text("openUrl"), ada)
		expectEqual(t, "the status of "+page.Body, page.Status, 200)
	}
	renew := func() harness.Reply {
		provider.ExpireAccess()
		return h.Call("signed", "fetch", M{"url": "https://" + apiHost + "/things", "mark": crashArgument})
	}
	connect()
	var spent bool
	return &crashLane{
		name: "refresh", state: "0", okAt: `result.[status].#(==200)`,
		plan: func(state string, _ int, _ *rand.Rand) (string, func() harness.Reply) {
			rotations, _ := strconv.Atoi(state)
			return strconv.Itoa(rotations + 1), renew
		},
		read: func() string {
			issued, before := refreshTokens(), len(h.Net.Requests(authHost))
			reply := renew()
			requests := h.Net.Requests(authHost)[before:]
			if len(requests) == 0 {
				t.Fatalf("no renewal was asked for: %s", reply.Body)
			}
			form, _ := url.ParseQuery(requests[0].Body)
			held := slices.Index(issued, form.Get("refresh_token"))
			// No host can keep a token that was on its way when it died. The user is then asked to sign in again.
			if spent = held < len(issued)-1; spent {
				h.Get("/v1/plugins/signed/oauth").Expect(t, firstAccount+"status", "expired")
			} else {
				reply.Expect(t, "result.status", "200")
			}
			return strconv.Itoa(held)
		},
		recover: func() string {
			if spent {
				connect()
			}
			first += max(0, len(provider.Issued())-first-1)
			return "0"
		},
	}
}

// lane installs, updates, rolls back and uninstalls. Its state is the installed version, and then the previous one.
func (p *crashPackages) lane(t *testing.T, h *harness.Host, base harness.Ghost) *crashLane {
	id := base.Manifest["id"].(string)
	path := "/v1/plugins/" + id
	return &crashLane{
		name: id,
		plan: func(state string, serial int, random *rand.Rand) (string, func() harness.Reply) {
			current, previous, _ := strings.Cut(state, " ")
			switch choice := random.IntN(6); {
			case choice == 0 && current != "":
				return "", func() harness.Reply { return h.Do("DELETE", path, nil) }
			case choice <= 2 && previous != "":
				return previous + " " + current, func() harness.Reply { return h.Do("POST", path+"/rollback", M{}) }
			}
			version := fmt.Sprint("1.0.", serial)
			archive := harness.Zip(t, p.build(base, id+" "+version, version))
			return strings.TrimSpace(version + " " + current), func() harness.Reply { return h.Upload(archive) }
		},
		read: func() string {
			detail := h.Do("GET", path, nil)
			if detail.Status == 404 {
				return ""
			}
			h.Call(id, "run", M{"code": "return globalThis.built // " + crashArgument}).Expect(t, "result", detail.Text("version"))
			return strings.TrimSpace(detail.Text("version") + " " + detail.Text("previousVersion"))
		},
	}
}

func (p *crashPackages) build(base harness.Ghost, label, version string) map[string]string {
	g := base.With(M{"version": version}).WithFile("label.txt", label).WithFile("main.js", base.Files["main.js"]+"\nglobalThis.built = '"+version+"';")
	for i := range 6 {
		g = g.WithFile(fmt.Sprintf("assets/%d/part.txt", i), strings.Repeat(label, 100))
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.files[label] = g.AllFiles()
	return p.files[label]
}
