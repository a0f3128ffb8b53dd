package palette

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"plughost/domain/contribution"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// maxAuditedID is more than any command's id, and bounds what an unknown one puts in the log.
const maxAuditedID = 300

// Execute runs a command once, and counts it as recent if it succeeds.
func (p *Palette) Execute(ctx context.Context, caller permission.Caller, id string) (err error) {
	token := caller.Token
	entry := plugin.AuditEntry{At: time.Now(), User: token.User, Actor: token.ID, Action: "command", Target: fmt.Sprintf("%.*s", maxAuditedID, id)}
	defer func() {
		entry.Outcome, entry.Duration = plugin.OutcomeOf(err), time.Since(entry.At)
		p.Audit.Record(entry)
	}()

	command, workspace, err := p.locateLoaded(ctx, caller, id)
	if err != nil {
		return err
	}
	entry.PluginID = command.PluginID
	sent, err := p.sendHome(ctx, sentCommand{caller.Sent(), id}, token.User, command.PluginID)
	if !sent && err == nil {
		err = p.run(ctx, caller, id, command, workspace)
	}
	if err != nil {
		return err
	}
	// The command has run, and an error would invite running it again.
	if err := p.History.add(ctx, token.User, id); err != nil {
		p.Log.ErrorContext(ctx, "could not store a recent command", "error", err)
	}
	return nil
}

func (p *Palette) locateLoaded(ctx context.Context, caller permission.Caller, id string) (command *Command, workspace string, err error) {
	for _, installed := range p.Instances.Registry.List() {
		if strings.HasPrefix(id, contribution.CommandKey(installed.ID, "")) {
			p.Instances.AwaitLoad(ctx, caller.Token.User, installed)
		}
	}
	return p.locate(caller, id)
}

func (p *Palette) run(ctx context.Context, caller permission.Caller, id string, command *Command, workspace string) error {
	args, err := json.Marshal(map[string]string{"id": command.own})
	if err != nil {
		return err
	}
	instance, err := p.Instances.WakeIn(ctx, caller.Token.User, command.PluginID, workspace)
	if err != nil {
		return err
	}
	defer instance.Release()
	// Starting a process takes time, in which the plugin or the session may have changed.
	if _, now, err := p.locate(caller, id); err != nil || now != workspace {
		return cmp.Or[error](err, plugin.Errorf(plugin.CodeConflict, "The session's working directory changed, so the command was not run."))
	}
	_, err = instance.Invoke(ctx, plugin.MethodCommand, args)
	return err
}

// locate returns a command that the session is shown, and the workspace of the process that runs it.
func (p *Palette) locate(caller permission.Caller, id string) (command *Command, workspace string, err error) {
	v, err := p.view(caller)
	if err != nil {
		return nil, "", err
	}
	found := v.at(v.find(id))
	if found == nil {
		return nil, "", plugin.Errorf(plugin.CodeNotFound, "There is no command with the id %.200q. An id has the form plugin.PLUGIN.COMMAND.", id)
	}
	owner, err := p.Plugins.Visible(caller.Token, &v.session, found[0].PluginID)
	if err == nil && owner.Manifest.Runtime.PerWorkspace {
		if workspace = p.Files.Workspace(v.session); workspace == "" && v.session.Workdir != "" && p.Authority.IsAdmin(v.session.User) {
			_, err = p.Files.Root(v.session.User, v.session.Workdir)
		}
	}
	return found[0], workspace, err
}
