package interaction

import (
	"strings"
	"testing"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

func TestOneCallerCannotFillTheBoard(t *testing.T) {
	board := NewBoard(new(event.Hub), new(event.Changes))
	identity := Identity{ID: "p", IconDataURL: strings.Repeat("x", 512<<10)}
	post := func(tokenID string) (*Posting, error) {
		return board.Post(plugin.LocalUser, Card{TokenID: tokenID, Ghost: identity}, nil)
	}
	var postings []*Posting
	icons := 0
	for range maxCardsEach {
		p, err := post("greedy")
		if err != nil {
			t.Fatal(err)
		}
		postings, icons = append(postings, p), icons+len(p.Card().Ghost.IconDataURL)
	}
	if icons != maxIconBytes {
		t.Errorf("the cards hold %d bytes of icons", icons)
	}
	if _, err := post("greedy"); plugin.CodeOf(err) != plugin.CodeRateLimited {
		t.Errorf("a card past the limit: %v", err)
	}
	if _, err := post("other"); err != nil {
		t.Errorf("another token's card: %v", err)
	}
	postings[0].dismiss()
	if p, err := post("greedy"); err != nil || p.Card().Ghost != identity {
		t.Errorf("a dismissed card kept its place or its icon's: %v", err)
	}
}
