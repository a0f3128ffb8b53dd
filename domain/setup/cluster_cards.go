package setup

import (
	"slices"

	"plughost/domain/cluster"
	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// cardLeftIdle keeps the cards with no call behind them to one of each plugin and purpose in the whole cluster.
// The oldest stays, since a link may have led the user to it.
const cardLeftIdle cluster.Topic[idleCard] = "setup.idle"

type idleCard struct {
	User plugin.UserID
	// Card has only what names it and gives its age.
	Card    interaction.Card
	Purpose string
}

// Join keeps an agent that tries again through other nodes from leaving a card on each. The store has joined.
func (c *Coordinator) Join(link cluster.Link) {
	cardLeftIdle.Hear(link, func(_ cluster.Node, other idleCard) {
		c.mu.Lock()
		defer c.mu.Unlock()
		switch k := c.idle[idleKey{cardKey{other.User, other.Card.Ghost.ID}, other.Purpose}]; {
		case k == nil:
		case interaction.ByAge(k.posting.Card(), other.Card) < 0:
			k.tellIdle()
		default:
			k.end(interaction.OutcomeTimeout, nil)
		}
	})
	link.OnMeet(func(cluster.Node) {
		c.mu.Lock()
		defer c.mu.Unlock()
		for _, k := range c.idle {
			k.tellIdle()
		}
	})
}

func (k *card) tellIdle() {
	if link := k.coordinator.store.link; link != nil {
		card := k.posting.Card()
		named := interaction.Card{RequestID: card.RequestID, CreatedAt: card.CreatedAt, Ghost: interaction.Identity{ID: k.PluginID}}
		cardLeftIdle.Tell(link, idleCard{k.User, named, k.purpose})
	}
}

// elsewhere returns the scope's setup cards on other nodes. The caller holds no lock.
func (c *Coordinator) elsewhere(scope Scope) []interaction.Card {
	return slices.DeleteFunc(c.board.Elsewhere(scope.User), func(card interaction.Card) bool {
		return card.Kind != interaction.KindSetup || card.Ghost.ID != scope.Plugin.ID
	})
}
