package event

import (
	"errors"
	"testing"
)

func TestASlowSubscriberIsDroppedAndHoldsNobodyUp(t *testing.T) {
	var hub Hub
	slow, quick, stranger := hub.Subscribe("ada", false, &Event{}), hub.Subscribe("ada", false, &Event{Data: -1}), hub.Subscribe("grace", false, &Event{})
	next := -1
	for i := range maxBacklog {
		hub.Publish("ada", "count", i)
		events, err := quick.Next(t.Context())
		for _, e := range events {
			if e.Data != next {
				t.Fatalf("got %v, want %d", e.Data, next)
			}
			next++
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if _, err := slow.Next(t.Context()); !errors.Is(err, ErrTooSlow) {
		t.Errorf("the slow subscriber got %v", err)
	}
	if events, _ := stranger.Next(t.Context()); len(events) != 1 {
		t.Errorf("another user got %d events", len(events))
	}
	if quick.Close(); hub.Watched("ada") {
		t.Error("a dropped or closed subscriber still counts as watching")
	}
}
