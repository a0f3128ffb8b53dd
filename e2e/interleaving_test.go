package e2e

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// Calls race with everything that can end or resume them. Each run reports itself to a stand-in,
// which outlives the plugin's processes and so is the witness of what ran. The harness's console
// checks that no card's revision falls.
func TestP0NoInterleavingRunsACallTwiceEarlyOrAfterItsAnswer(t *testing.T) {
	for seed := range uint64(3) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			h, _ := startWithKeyPlugin(t)
			w := &world{Host: h, t: t, random: rand.New(rand.NewPCG(seed, 0)), agent: h.NewAgent(nil), calls: map[string]*harness.Pending{}}
			for step := range 120 {
				w.step(step)
			}
			w.settle()
		})
	}
}

type world struct {
	*harness.Host
	t        *testing.T
	random   *rand.Rand
	agent    *harness.Client
	calls    map[string]*harness.Pending
	order    []string
	revision int64
	// saved is whether a key is stored. keyless holds the calls begun since it last was; unready those
	// of them that were withdrawn at once.
	saved            bool
	keyless, unready []string
}

func (w *world) begin(step int) (string, *harness.Pending) {
	mark := fmt.Sprint("/call-", step)
	w.calls[mark] = w.agent.Begin("p", "fetch", M{"url": "https://" + otherHost + mark})
	w.order = append(w.order, mark)
	if !w.saved {
		w.keyless = append(w.keyless, mark)
	}
	return mark, w.calls[mark]
}

func (w *world) step(step int) {
	switch roll := w.random.IntN(20); {
	case roll < 7 || len(w.order) == 0:
		w.begin(step)
	case roll < 9:
		w.save()
		if roll == 8 {
			// However slow the machine, some calls get to finish before the next upset.
			_, call := w.begin(step)
			call.Done <- call.Wait()
		}
	case roll < 12:
		w.OK("DELETE", "/v1/plugins/p/secrets/token", nil)
		w.saved = false
	case roll < 14:
		if cards := w.Get("/v1/interactions").Get("interactions").Array(); len(cards) > 0 {
			w.Cancel(harness.JSON{Result: cards[w.random.IntN(len(cards))]})
		}
	case roll < 16:
		w.agent.Do("DELETE", "/v1/sessions/"+w.calls[w.order[w.random.IntN(len(w.order))]].SessionID, nil)
	case roll < 18 && !w.saved:
		mark, call := w.begin(step)
		w.agent.OK("DELETE", "/v1/sessions/"+call.SessionID, nil)
		w.unready = append(w.unready, mark)
	case roll < 19:
		w.OK("POST", "/v1/plugins/p/disable", nil)
		w.OK("POST", "/v1/plugins/p/enable", nil)
	default:
		w.OK("DELETE", "/v1/plugins/p", nil)
		w.Install(probe("p", key("token")))
		w.saved = false
	}
	revision := w.Get("/v1/plugins/p").Get("setup.revision").Int()
	if revision < w.revision {
		w.t.Fatalf("the revision fell from %d to %d", w.revision, revision)
	}
	w.revision = revision
}

func (w *world) save() {
	for _, request := range w.Net.Requests(otherHost) {
		if slices.Contains(w.keyless, request.URL.Path) {
			w.t.Fatalf("%s ran before there was a key", request.URL.Path)
		}
	}
	w.SaveSecret("p", "token", secret)
	w.saved, w.keyless = true, nil
}

func (w *world) settle() {
	w.save()
	replies := map[string]harness.Reply{}
	for mark, call := range w.calls {
		replies[mark] = call.Wait()
	}
	expectNoCards(w.t, w.Host)
	w.Stop()

	runs := map[string]int{}
	for _, request := range w.Net.Requests(otherHost) {
		runs[request.URL.Path]++
	}
	outcomes := map[string]int{}
	for mark, reply := range replies {
		least, most, outcome := 0, 1, "may have run"
		switch message := reply.Text("message"); {
		case reply.Text("result.status") == "200":
			least, outcome = 1, "ran"
		case strings.Contains(message, notExecuted):
			most, outcome = 0, notExecuted
		case !strings.Contains(message, outcome):
			w.t.Errorf("%s does not say whether it ran: %s (%v)", mark, reply.Body, reply.Err)
		}
		if outcomes[outcome]++; runs[mark] < least || runs[mark] > most {
			w.t.Errorf("%s ran %d times and was answered with %s", mark, runs[mark], reply.Body)
		}
	}
	for _, mark := range w.unready {
		expectEqual(w.t, "the runs of "+mark+", which never saw a key,", runs[mark], 0)
	}
	if outcomes["ran"] == 0 || outcomes[notExecuted] == 0 {
		w.t.Fatalf("the seed exercised too little: %v", outcomes)
	}
}
