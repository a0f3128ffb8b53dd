package palette

import (
	"context"
	"errors"

	"plughost/domain/cluster"
	"plughost/domain/permission"
	"plughost/domain/plugin"
	"plughost/domain/registry"
)

const askRun cluster.Question[sentCommand, struct{}] = "commands.run"

type sentCommand struct {
	Caller permission.SentCaller
	ID     string
}

// Join lets commands reach a plugin's home.
func (p *Palette) Join(link cluster.Link) {
	p.link = link
	p.History.Join(link)
	askRun.Answer(link, func(ctx context.Context, sent sentCommand) (struct{}, error) { return struct{}{}, p.runSent(ctx, sent) })
}

// sendHome reports whether another node has had the command.
func (p *Palette) sendHome(ctx context.Context, command sentCommand, user plugin.UserID, pluginID string) (sent bool, err error) {
	owner, err := p.Instances.Registry.Get(pluginID)
	if err != nil {
		return false, err
	}
	sent, err = p.Instances.SendHome(ctx, user, owner, func(home cluster.Node) error {
		_, err := askRun.AskDirectly(ctx, p.link, home, command)
		return err
	})
	if !errors.Is(err, registry.ErrChanged) {
		return sent, err
	}
	if err := p.Authority.RequireCurrent(ctx); err != nil {
		return false, err
	}
	return p.sendHome(ctx, command, user, pluginID)
}

func (p *Palette) runSent(ctx context.Context, sent sentCommand) error {
	caller, err := p.Authority.Receive(sent.Caller)
	if err != nil {
		return err
	}
	command, workspace, err := p.locateLoaded(ctx, caller, sent.ID)
	if err == nil {
		err = p.Instances.RequireHome(caller.Token.User, command.PluginID)
	}
	if err != nil {
		return err
	}
	return p.run(ctx, caller, sent.ID, command, workspace)
}
