package call

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// maxShownArguments bounds a card. The card says when its arguments are cut.
const maxShownArguments = 256 << 10

// maxFingerprints is more tools than agents use at one time.
const maxFingerprints = 4096

// fingerprints spares each call the hashing of its tool's definition. A definition that changes is another *Tool.
var fingerprints, _ = lru.New[*plugin.Tool, string](maxFingerprints) // only a size below 1 is refused

// toolRight is the right to call a tool as it is now defined. Grants are stored with its fingerprint, so any other
// way to work that out would end them all.
func toolRight(user plugin.UserID, p *plugin.Plugin, tool *plugin.Tool) permission.Right {
	fingerprint, known := fingerprints.Get(tool)
	if !known {
		fingerprint = fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %s", tool.Description, tool.Parameters)))
		fingerprints.Add(tool, fingerprint)
	}
	return permission.Right{User: user, Installation: p.Installation, Kind: permission.GrantTool, Subject: tool.Name, Fingerprint: fingerprint}
}

func policyAsks(p *plugin.Plugin, tool *plugin.Tool) bool {
	return p.Approval == plugin.ApprovalAsk && !tool.LowRisk
}

// requireApproval returns nil if the call needs no yes or has one, and errAgain once the user has given it.
func (c *passage) requireApproval(ctx context.Context) error {
	if c.tool == nil {
		return nil
	}
	session, tool := &c.session, c.tool
	// A harness that approves its own calls sees a directly listed tool for what it is.
	unasked := session.Prompting == permission.FullAccess || (c.Direct && c.Caller.Token.Ceiling.AsksItself)
	if !tool.AlwaysAsk && (!policyAsks(c.plugin, tool) || unasked) {
		return nil
	}
	right := toolRight(session.User, c.plugin, tool)
	if c.approved == right || (!tool.AlwaysAsk && c.Grants.Has(right, session)) {
		return nil
	}

	question := interaction.Question{Topic: interaction.TopicTool, Choices: []interaction.Choice{interaction.Once, interaction.Deny}}
	if !tool.AlwaysAsk {
		question = c.toolQuestion(c.PluginID, right, session)
		question.Choices = slices.Insert(question.Choices, 0, interaction.Once)
	}
	question.Arguments, question.ArgumentsCut = "{}", len(c.Args) > maxShownArguments
	if c.Args != nil {
		question.Arguments = strings.ToValidUTF8(string(c.Args[:min(len(c.Args), maxShownArguments)]), "")
	}
	answer, err := c.audience().Ask(ctx, question)
	switch {
	case errors.Is(err, interaction.ErrDenied), errors.Is(err, interaction.ErrUnanswered):
		return plugin.Errorf(plugin.CodeToolDenied, "%s needs the user's approval, and %v.", c.Tool, err)
	case errors.Is(err, interaction.ErrNobody), errors.Is(err, interaction.ErrHoldEnded):
		return c.approvalRequired(tool)
	case err != nil:
		return err
	case answer.Choice != "":
		c.approved = right
	}
	return errAgain
}

// toolQuestion offers the answers that outlast a call. session may be nil.
func (g *Gate) toolQuestion(pluginID string, right permission.Right, session *permission.Session) interaction.Question {
	choices := []interaction.Choice{interaction.Session, interaction.Always, interaction.Deny}
	if session == nil {
		choices = choices[1:]
	}
	return interaction.Question{
		Topic: interaction.TopicTool, Choices: choices,
		Settled: func() bool { return g.Grants.Has(right, session) },
		Accept: func(ctx context.Context, answer interaction.Answer) error {
			switch answer.Choice {
			case interaction.Always:
				return g.Grants.Allow(ctx, pluginID, right)
			case interaction.Session:
				g.Grants.AllowForSession(session, right)
			default:
			}
			return nil
		},
	}
}

func (c *passage) approvalRequired(tool *plugin.Tool) error {
	link := c.link(c.session.User, "/approve/"+url.PathEscape(c.PluginID), url.Values{"tool": {c.Tool}, "session": {c.session.Key()}})
	err := plugin.Errorf(plugin.CodeApprovalRequired, "%s needs the user's approval. Ask the user to open %s.", c.Tool, link)
	if tool.AlwaysAsk {
		link = c.link(c.session.User, "", url.Values{})
		err.Message = c.Tool + " needs the user's approval for each call. Ask the user to keep " + link + " open and answer there."
	}
	err.ApprovalURL = link
	return c.forChat(err, "needs approval")
}

// OfferApproval opens the card of an approval URL. A tool that needs no approval gets none.
func (g *Gate) OfferApproval(scope setup.Scope, toolName, sessionKey string) (*interaction.Card, error) {
	p := scope.Plugin
	tool := g.Contributions.Tool(scope.User, p, toolName)
	if tool == nil {
		return nil, g.errNoTool(scope.User, p, toolName)
	}
	if tool.AlwaysAsk {
		return nil, plugin.Errorf(plugin.CodeConflict, "%s asks for each call, so it cannot be approved beforehand.", tool.Name)
	}
	audience := interaction.Audience{Board: g.Board, User: scope.User, Plugin: p, Tool: tool.Name, Check: func() error {
		if current, err := g.Registry.Get(p.ID); err != nil || current.Installation != p.Installation || current.Digest != p.Digest {
			return errAgain
		}
		return nil
	}}
	var session *permission.Session
	if tokenID, id, named := strings.Cut(sessionKey, "/"); named {
		own := func(t *permission.Token) bool { return t.ID == tokenID }
		if g.Authority.IsTeam() && !slices.ContainsFunc(g.Authority.Tokens(scope.User), own) {
			return nil, plugin.Errorf(plugin.CodeSomeoneElses, "This link is someone else's, or its token was revoked.")
		}
		session, audience.SessionID = &permission.Session{ID: id, TokenID: tokenID, User: scope.User}, id
	}
	right := toolRight(scope.User, p, tool)
	if !policyAsks(p, tool) || g.Grants.Has(right, session) {
		return nil, nil
	}
	card, err := audience.Offer(g.toolQuestion(p.ID, right, session))
	return &card, err
}
