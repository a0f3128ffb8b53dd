package setup

import (
	"context"
	"errors"
	"slices"

	"plughost/domain/event"
	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// Resolve implements interaction.Handler. The action runs outside the lock; the revision that
// marks it as running makes every repeat of the command stale.
func (k *card) Resolve(ctx context.Context, command interaction.Command) (string, error) {
	if command.Kind == interaction.Cancel {
		// Before the call is answered, so that the agent's next one finds the way open.
		k.coordinator.mu.Lock()
		scope := Scope{k.User, k.plugin}
		k.coordinator.mu.Unlock()
		if err := k.coordinator.accounts.decline(ctx, scope); err != nil {
			k.coordinator.accounts.log.WarnContext(ctx, "could not record a declined sign-in", "plugin", scope.Plugin.ID, "error", err)
		}
	}
	k.coordinator.mu.Lock()
	step, err := k.begin(command)
	scope, scopes := Scope{k.User, k.plugin}, k.oauthScopes
	k.coordinator.mu.Unlock()
	if step == nil {
		return "", err
	}

	key := keyOf(step.Ref)
	var flow Flow
	next, failureCode := interaction.WaitingExternal, interaction.ActionFailed
	switch step.Action.Kind {
	case plugin.ActionInlineForm:
		next, failureCode = interaction.Pending, interaction.SaveFailed
		err = k.coordinator.store.SaveSecret(ctx, scope, key, command.Value)
		if code := plugin.CodeOf(err); code == plugin.CodeInvalidRequest || code == plugin.CodeTooLarge {
			failureCode = interaction.InlineInvalid
		}
	case plugin.ActionOAuthConnect:
		flow, err = k.coordinator.accounts.Start(ctx, scope, key, scopes)
	case plugin.ActionOpenPluginSettings, plugin.ActionManageConnection, plugin.ActionOpenClientSettings:
		flow.URL = k.coordinator.pageFor(scope.Plugin, step)
	}

	k.coordinator.mu.Lock()
	defer k.coordinator.mu.Unlock()
	k.recheck(&judgement{})
	if err != nil {
		failure := &AuthError{failureCode, "It could not be saved. The host's log has the cause."}
		if coded, ok := errors.AsType[*plugin.Error](err); ok {
			failure.Message = coded.Message
		}
		k.setPhase(step.Ref, interaction.Failed, failure)
		return "", err
	}
	if flow.State != "" {
		if k.flows == nil {
			k.flows = map[string]string{}
		}
		k.flows[step.Ref] = flow.State
	}
	k.setPhase(step.Ref, next, nil)
	return flow.URL, nil
}

// pageFor returns the console's page on which a step is done.
func (c *Coordinator) pageFor(p *plugin.Plugin, step *interaction.Step) string {
	switch {
	case step.Action.Kind == plugin.ActionOpenClientSettings:
		return c.consoleURL + "/settings/providers"
	case step.Destination == nil:
		return c.pluginPage(p, "settings")
	default:
		// A connection or an OAuth client is entered in the host's own form, out of the plugin's sight.
		return c.pluginPage(p, "credentials")
	}
}

// begin checks a command against the card as it now is, and returns the step whose action is to run.
func (k *card) begin(command interaction.Command) (*interaction.Step, error) {
	k.recheck(&judgement{})
	if err := k.posting.Expect(command.ExpectedRevision); err != nil {
		return nil, err
	}
	if command.Kind == interaction.Cancel {
		k.end(interaction.OutcomeCancelled, plugin.Errorf(plugin.CodeSetupCancelled, "The user cancelled the setup of %s.", k.plugin.Manifest.Name))
		return nil, nil
	}
	i := slices.IndexFunc(k.steps, func(s interaction.Step) bool {
		return s.Action != nil && s.Action.ID == command.ActionID && s.Phase != interaction.Satisfied
	})
	if i < 0 {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "The card offers no action with that id.")
	}
	step := k.steps[i]
	switch {
	case (step.Action.Kind == plugin.ActionInlineForm) != (command.Kind == interaction.SubmitSecret):
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "An inline_form action, and no other, goes to the card's /secret route.")
	case step.Phase == interaction.ActionRunning || step.Phase == interaction.Verifying:
		return nil, plugin.Errorf(plugin.CodeConflict, "That action is already running.")
	case step.Phase != interaction.WaitingExternal:
		k.setPhase(step.Ref, interaction.ActionRunning, nil)
	}
	return &step, nil
}

// noteSaved moves a form that is being saved on to verifying, which the recheck then does.
func (k *card) noteSaved(change event.Change) {
	for _, step := range k.steps {
		if change.Reason == event.Setup && step.Phase == interaction.ActionRunning && step.Action.Kind == plugin.ActionInlineForm {
			k.setPhase(step.Ref, interaction.Verifying, nil)
		}
	}
}

// follow shows a sign-in's progress on the steps that wait for it.
func (k *card) follow(progress signInProgress) {
	for ref, state := range k.flows {
		if state != progress.State {
			continue
		}
		if progress.Phase == interaction.Satisfied {
			// The change event has judged the step already; if it is still open, the grant was not enough.
			progress.Phase, progress.Failure = interaction.Failed, errNotEnough
		}
		k.setPhase(ref, progress.Phase, progress.Failure)
	}
}

var errNotEnough = &AuthError{interaction.AuthFailed, "The sign-in did not grant what the plugin needs. Sign in as the default account, and allow every permission."}
