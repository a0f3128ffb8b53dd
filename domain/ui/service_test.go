package ui

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tidwall/gjson"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

const user = plugin.LocalUser

// world has every plugin installed, and keeps the last message to any script.
type world struct {
	*Service
	events  *event.Subscription
	message gjson.Result
}

func installed(id string) *plugin.Plugin {
	return &plugin.Plugin{
		Record:   plugin.Record{ID: id, Installation: id, Enabled: true},
		Manifest: &plugin.Manifest{Permissions: []plugin.Permission{plugin.PermissionCards, plugin.PermissionBadge}},
	}
}

func (w *world) Get(id string) (*plugin.Plugin, error) { return installed(id), nil }
func (w *world) Send(_ string, message jsontext.Value) { w.message = gjson.ParseBytes(message) }
func (w *world) Release()                              {}

// inWorld runs a test on a clock that only sleeping moves.
func inWorld(t *testing.T, test func(*testing.T, *world)) {
	synctest.Test(t, func(t *testing.T) {
		w := &world{}
		w.Service = &Service{Hub: &event.Hub{}, Plugins: w, Wake: func(context.Context, plugin.UserID, string) (Script, error) { return w, nil }}
		w.events = w.Hub.Subscribe(user, false, &event.Event{Type: "snapshot"})
		test(t, w)
	})
}

func (w *world) show(pluginID, callID, state string, call *RecentCall) error {
	update := CardUpdate{CallID: callID, HTML: `<button data-ghost-action="go">Go</button>`, State: state}
	return w.ShowCard(context.Background(), user, installed(pluginID), update, call)
}

// heard lets pending announcements come, and returns one field of each event's data.
func (w *world) heard(t *testing.T, field string) string {
	time.Sleep(time.Minute)
	events, _ := w.events.Next(t.Context())
	var values []string
	for _, e := range events[1:] {
		encoded, _ := e.JSON()
		values = append(values, gjson.GetBytes(encoded, "data."+field).String())
	}
	return strings.Join(values, ",")
}

func expect[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func TestOutsideItsCallACardTakesUpdatesOnlyWithinItsWindows(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		takes := func(id, state string) bool { return w.show("p", id, state, nil) == nil }
		for _, id := range []string{"slow", "quick"} {
			expect(t, "during the call", w.show("p", id, working, &RecentCall{SessionID: "s"}), nil)
		}
		time.Sleep(29 * time.Minute)
		expect(t, "while working", takes("slow", working) && takes("quick", done), true)
		expect(t, "once done", takes("quick", done), false)
		time.Sleep(2 * time.Minute)
		expect(t, "30 minutes after it began to work", takes("slow", working), false)

		expect(t, "another user's press", plugin.CodeOf(w.Press(t.Context(), "other", "quick", "go", "")), plugin.CodeNotFound)
		expect(t, "a press", w.Press(t.Context(), user, "quick", "go", ""), nil)
		expect(t, "the event's session", w.message.Get("sessionId").String(), "s")
		spawn := w.message.Get("spawnCallId").String()
		time.Sleep(9 * time.Minute)
		expect(t, "another plugin's use of the press", w.show("other", spawn, done, nil) == nil, false)
		expect(t, "after a press", takes("quick", done) && takes(spawn, done) && takes(spawn, done), true)
		time.Sleep(2 * time.Minute)
		expect(t, "long after a press", takes("quick", done) || takes(spawn, done), false)
		expect(t, "another user's cards", len(w.State(t.Context(), "other").Cards), 0)
	})
}

func TestABurstIsAnnouncedAsItsFirstAndLastStates(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for i := range 100 {
			expect(t, "a badge", w.SetBadge(user, installed("p"), true, fmt.Sprint(i)), nil)
		}
		expect(t, "summaries", w.heard(t, "summary"), "0,99")
	})
}

func TestAClosedCardIsNotAnnouncedAgain(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		for _, state := range []string{working, done} {
			expect(t, "an update", w.show("p", "c", state, &RecentCall{}), nil)
		}
		expect(t, "closing", w.CloseCard(t.Context(), user, "c"), nil)
		expect(t, "states", w.heard(t, "state"), "working,")
	})
}

func TestTheOldestCardsMakeRoom(t *testing.T) {
	inWorld(t, func(t *testing.T, w *world) {
		expect(t, "a card", w.show("quiet", "kept", done, &RecentCall{}), nil)
		for i := range 500 {
			expect(t, "a card", w.show("noisy", fmt.Sprint(i), done, &RecentCall{}), nil)
		}
		cards := w.State(t.Context(), user).Cards
		expect(t, "one plugin's flood", fmt.Sprint(len(cards), " ", cards[0].CallID, " ", cards[1].CallID), "21 kept 480")
		for i := range 500 {
			expect(t, "a card", w.show(fmt.Sprint("p", i), fmt.Sprint("c", i), done, &RecentCall{}), nil)
		}
		expect(t, "cards of many plugins", len(w.State(t.Context(), user).Cards), maxCardsOfUser)
	})
}
