package interaction

import (
	"context"
	"errors"
	"time"

	"plughost/domain/cluster"
	"plughost/domain/plugin"
)

// A card lives on the node whose call it holds. That node tells the others only whose cards have changed, and then
// nothing more until one of them has fetched the changes (journal.go), which a node does where the user looks (mirror.go).
// So any number of cards costs the database a few notifications, with no card in them.
const (
	cardsChanged cluster.Topic[plugin.UserID]                = "cards.changed"
	fetchChanges cluster.Question[changesWanted, changeList] = "cards.fetch"
	runCommand   cluster.Question[sentCommand, commandReply] = "cards.command"
)

// nodePatience bounds a client's wait for a node that has stopped answering.
const nodePatience = 5 * time.Second

// otherNodes is what a board knows of its twins.
type otherNodes struct {
	link   cluster.Link
	iconOf func(pluginID string) string
	// mirrors is guarded by the board's lock.
	mirrors map[plugin.UserID]map[cluster.Node]*mirror
}

// Join makes the boards of all nodes one. iconOf spares icons the journey.
func (b *Board) Join(link cluster.Link, iconOf func(pluginID string) string) {
	b.others = &otherNodes{link: link, iconOf: iconOf, mirrors: map[plugin.UserID]map[cluster.Node]*mirror{}}
	b.embedded.showing.Join(link, "cards.embedded")
	cardsChanged.Hear(link, b.heardOfChange)
	fetchChanges.Answer(link, b.listChanges)
	runCommand.Answer(link, b.obey)
	link.OnMeet(func(cluster.Node) { b.tellAgain() })
	link.OnLeave(b.dropMirrors)
}

func (b *Board) settle() {
	if b.others != nil {
		ctx, cancel := context.WithTimeout(context.Background(), nodePatience)
		defer cancel()
		b.others.link.Settle(ctx)
	}
}

type sentCommand struct {
	User      plugin.UserID
	Actor     string
	RequestID string
	Command   Command
}

// commandReply leaves the card out of a stale answer, since it may hold a call's arguments.
type commandReply struct {
	OpenURL string
	Stale   bool
}

var errUnseen = plugin.Errorf(plugin.CodeNotAvailable, "%s", withheldNotice)

func (b *Board) resolveElsewhere(ctx context.Context, user plugin.UserID, requestID string, command Command) (string, error) {
	found, ok := b.locate(user, requestID)
	if !ok {
		return "", errNoCard
	}
	if found.Withheld && found.Card.Question != nil && command.Kind != Cancel && Choice(command.ActionID) != Deny {
		return "", errUnseen
	}
	ask := runCommand.Ask
	if command.Value != "" && found.reachable {
		// A secret passes through the database, sealed, only where there is no other way.
		ask = runCommand.AskDirectly
	}
	reply, err := ask(ctx, b.others.link, found.holder, sentCommand{user, plugin.ActorOf(ctx), requestID, command})
	if err != nil || !reply.Stale {
		return reply.OpenURL, err
	}
	if found, ok = b.locate(user, requestID); !ok {
		return "", errNoCard
	}
	return "", &StaleError{Card: found.Card}
}

// obey answers once every node has heard of what the command did.
func (b *Board) obey(ctx context.Context, sent sentCommand) (commandReply, error) {
	p := b.posting(sent.User, sent.RequestID)
	if p == nil {
		return commandReply{}, errNoCard
	}
	defer b.settle()
	openURL, err := p.resolve(plugin.WithActor(ctx, sent.Actor), sent.Command)
	if _, stale := errors.AsType[*StaleError](err); stale {
		return commandReply{Stale: true}, nil
	}
	return commandReply{OpenURL: openURL}, err
}
