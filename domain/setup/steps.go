package setup

import (
	"context"
	"fmt"
	"slices"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// reconcile returns a card's steps brought up to date with an assessment. Steps keep their order
// and text, and every alternative of an unmet group that has no step gets one.
func (k *card) reconcile(shown []interaction.Step, a *plugin.Assessment) []interaction.Step {
	steps := slices.Clone(shown)
	for g, group := range a.Groups {
		for n, item := range group.Items {
			i := stepFor(steps, group.ID, item.Ref)
			if i < 0 {
				if group.Satisfied() || item.Shared {
					continue
				}
				i = len(steps)
				steps = append(steps, interaction.Step{
					ID: fmt.Sprintf("setup-%d-%d", g+1, n+1), GroupID: group.ID, Ref: item.Ref,
					Title: item.Label, Description: item.Description,
				})
			}
			describeStep(&steps[i], k.plugin, item, group.Satisfied())
			if to := steps[i].Destination; to != nil && to.Command != "" && !k.coordinator.store.isAdmin(k.User) {
				steps[i].Destination = &plugin.Destination{NativeCode: true, Command: plugin.WithoutPaths(to.Command)}
			}
			if c := k.plugin.Manifest.Credential(keyOf(item.Ref)); c != nil && isRemote(c) {
				// The assessment has just read the state, so it is in memory.
				if state, err := k.coordinator.store.state(context.Background(), Scope{k.User, k.plugin}); err == nil {
					steps[i].Destination = new(state.Credentials[c.Key].destination(c))
				}
			}
		}
	}
	return steps
}

// describeStep fills in what only the host may say of a step.
func describeStep(step *interaction.Step, p *plugin.Plugin, item plugin.Item, groupSatisfied bool) {
	step.GroupMode, step.State, step.Label = plugin.AnyOf, item.State, item.Label
	switch {
	case groupSatisfied:
		step.Phase, step.ErrorCode, step.ErrorMessage = interaction.Satisfied, "", ""
	case step.Phase == "" || step.Phase == interaction.Satisfied:
		step.Phase = interaction.Pending
	}
	if len(item.Actions) == 0 || (step.Action != nil && step.Action.ID == item.Actions[0].ID) {
		return
	}
	if step.Action != nil && !groupSatisfied {
		// Another action now comes first, as a sign-in does once its client is saved.
		step.Phase, step.ErrorCode, step.ErrorMessage = interaction.Pending, "", ""
	}
	action := item.Actions[0]
	step.Action = &action
	c := p.Manifest.Credential(keyOf(item.Ref))
	if c == nil || item.Kind == plugin.RequirePluginConfig {
		return
	}
	step.Destination = new(c.Destination())
	if action.Form != nil && c.HelpURL != "" {
		field := action.Form.Fields[0]
		field.ExternalLink = &plugin.Link{URL: c.HelpURL}
		action.Form = &plugin.Form{Fields: []plugin.Field{field}}
	}
}
