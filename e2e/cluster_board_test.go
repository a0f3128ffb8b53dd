package e2e

import (
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/jackc/pgx/v5"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/interaction"
	"plughost/domain/plugin"
	"plughost/e2e/harness"
	"plughost/e2e/harness/postgres"
	"plughost/server/pglink"
)

// tappedLink sees what a node hands to the database before it is sealed, and can lose its direct connections.
type tappedLink struct {
	cluster.Link
	t          *testing.T
	tells      atomic.Int64
	firewalled atomic.Bool
}

func (l *tappedLink) inspect(message jsontext.Value) {
	if strings.Contains(string(message), argument) || strings.Contains(string(message), "data:image") {
		l.t.Errorf("this passed through the database: %.500s", message)
	}
}

func (l *tappedLink) Tell(topic string, message jsontext.Value) {
	l.tells.Add(1)
	l.inspect(message)
	l.Link.Tell(topic, message)
}

func (l *tappedLink) Ask(ctx context.Context, node cluster.Node, topic string, question []byte) ([]byte, error) {
	answer, err := l.Link.Ask(ctx, node, topic, question)
	l.inspect(question)
	l.inspect(answer)
	return answer, err
}

func (l *tappedLink) AskDirectly(ctx context.Context, node cluster.Node, topic string, question []byte) ([]byte, error) {
	if l.firewalled.Load() {
		return nil, cluster.ErrGone
	}
	return l.Link.AskDirectly(ctx, node, topic, question)
}

const boardIcon = "data:image/png;base64,AAAA"

func joinBoard(t *testing.T, databaseURL string) (*interaction.Board, *tappedLink) {
	database, err := pgx.ParseConfig(databaseURL)
	harness.Must(t, err)
	node, err := pglink.Open(t.Context(), pglink.Options{
		Self: cluster.NewNode(), Database: database, Secret: make([]byte, 32), Log: slog.New(slog.DiscardHandler),
	})
	harness.Must(t, err)
	t.Cleanup(node.Close)
	board, link := interaction.NewBoard(new(event.Hub), new(event.Changes)), &tappedLink{Link: node, t: t}
	board.Join(link, func(string) string { return boardIcon })
	t.Cleanup(board.Close)
	harness.Must(t, node.Start(t.Context(), &http.Server{Handler: http.NotFoundHandler()}))
	return board, link
}

type inertCard struct{ interaction.Handler }

func (inertCard) Recheck() {}

func TestNoCardPassesThroughTheDatabaseAndNoneIsApprovedUnseen(t *testing.T) {
	t.Parallel()
	databaseURL := postgres.Database(t)
	holder, held := joinBoard(t, databaseURL)
	other, link := joinBoard(t, databaseURL)
	harness.Poll(t, "the nodes to meet", func() bool { return len(held.Others()) == 1 && len(link.Others()) == 1 })

	const cards = 5000
	planned := interaction.Card{
		Ghost: interaction.Identity{IconDataURL: boardIcon}, Planned: true, Intro: argument,
		Steps: []interaction.Step{{ID: argument, Title: argument, Description: argument, Label: "Key"}},
	}
	for range cards {
		_, err := holder.Post("crowd", planned, inertCard{})
		harness.Must(t, err)
	}
	held.Settle(t.Context())
	harness.Poll(t, "every card", func() bool { return len(other.Pending("crowd").Interactions) == cards })
	seen := other.Pending("crowd").Interactions[cards-1]
	expectEqual(t, "the card, and the notifications for all", fmt.Sprint(seen.Intro, seen.Ghost.IconDataURL, held.tells.Load()), fmt.Sprint(argument, boardIcon, 1))

	link.firewalled.Store(true)
	_, err := holder.Post("ada", planned, inertCard{})
	harness.Must(t, err)
	asked := interaction.Audience{Board: holder, User: "ada", Plugin: &plugin.Plugin{Manifest: &plugin.Manifest{}, IconDataURL: func() string { return "" }}}
	card, err := asked.Offer(interaction.Question{Topic: interaction.TopicTool, Arguments: argument, Subjects: []string{argument}, Text: argument})
	harness.Must(t, err)
	harness.Poll(t, "both cards", func() bool { return len(other.Pending("ada").Interactions) == 2 })
	shown := other.Pending("ada").Interactions
	expectEqual(t, "what is shown", fmt.Sprint(shown[0].Steps[0].Title, shown[1].Question.Choices), "Key[deny]")
	allow := interaction.Command{Kind: interaction.RunAction, ActionID: string(interaction.Allow), ExpectedRevision: 1}
	_, err = other.Resolve(t.Context(), "ada", card.RequestID, allow)
	expectEqual(t, "the answer to a blind yes", plugin.CodeOf(err), plugin.CodeNotAvailable)

	link.firewalled.Store(false)
	harness.Poll(t, "the whole card", func() bool { return other.Pending("ada").Interactions[1].Question.Arguments == argument })
	_, err = other.Resolve(t.Context(), "grace", card.RequestID, allow)
	expectEqual(t, "the answer to another member", plugin.CodeOf(err), plugin.CodeNotFound)
	_, err = other.Resolve(t.Context(), "ada", card.RequestID, allow)
	harness.Must(t, err)
	expectEqual(t, "the cards left", len(holder.Pending("ada").Interactions), 1)
}
