package setup

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// The format's limits on a plan, in characters and counts.
const (
	maxPlanSteps       = 80
	maxPlanRefs        = 8
	maxPlanID          = 128
	maxPlanTitle       = 120
	maxPlanDescription = 500
)

// Plan is an agent's wording and order for a card. It grants nothing and completes nothing.
type Plan struct {
	intro string
	steps []interaction.Step
}

// wirePlan takes both spellings of each key.
type wirePlan struct {
	Revision      *int64  `json:"assessment_revision"`
	CamelRevision *int64  `json:"assessmentRevision"`
	Intro         *string `json:"intro"`
	Steps         []struct {
		ID          string   `json:"id"`
		Refs        []string `json:"requirement_refs"`
		CamelRefs   []string `json:"requirementRefs"`
		Title       string   `json:"title"`
		Description string   `json:"description"`
		Action      string   `json:"action_id"`
		CamelAction string   `json:"actionId"`
	} `json:"steps"`
}

// ReadPlan checks an agent's plan against the assessment. The error says, for the agent, why it cannot be used.
func ReadPlan(raw jsontext.Value, a *plugin.Assessment) (*Plan, error) {
	var wire wirePlan
	if json.Unmarshal(raw, &wire, json.RejectUnknownMembers(true)) != nil {
		return nil, errors.New("it has an unknown field, or a field of the wrong type")
	}
	plan := &Plan{}
	switch revision := cmp.Or(wire.Revision, wire.CamelRevision); {
	case revision == nil || *revision != a.Revision:
		return nil, fmt.Errorf("assessment_revision is not the current one, %d", a.Revision)
	case len(wire.Steps) == 0 || len(wire.Steps) > maxPlanSteps:
		return nil, fmt.Errorf("it must have 1 to %d steps", maxPlanSteps)
	case wire.Intro != nil && !isPlainText(*wire.Intro, maxPlanDescription):
		return nil, fmt.Errorf("intro must be 1 to %d characters of plain text", maxPlanDescription)
	case wire.Intro != nil:
		plan.intro = *wire.Intro
	}
	for i, s := range wire.Steps {
		step := interaction.Step{ID: s.ID, Title: s.Title, Description: s.Description}
		if err := plan.add(step, slices.Concat(s.Refs, s.CamelRefs), cmp.Or(s.Action, s.CamelAction), a); err != nil {
			return nil, fmt.Errorf("steps[%d]: %w", i, err)
		}
	}
	for _, group := range a.Groups {
		for _, item := range group.Items {
			if !group.Satisfied() && len(item.Actions) > 0 && stepFor(plan.steps, group.ID, item.Ref) < 0 {
				return nil, fmt.Errorf("it leaves out %s; the user must see every way to set the plugin up", item.Ref)
			}
		}
	}
	return plan, nil
}

func (p *Plan) add(step interaction.Step, refs []string, actionID string, a *plugin.Assessment) error {
	switch {
	case !isPlainText(step.ID, maxPlanID) || slices.ContainsFunc(p.steps, func(s interaction.Step) bool { return s.ID == step.ID }):
		return fmt.Errorf("id must be unique, and 1 to %d characters", maxPlanID)
	case !isPlainText(step.Title, maxPlanTitle) || !isPlainText(step.Description, maxPlanDescription):
		return fmt.Errorf("title and description must be plain text of at most %d and %d characters", maxPlanTitle, maxPlanDescription)
	case len(refs) == 0 || len(refs) > maxPlanRefs:
		return fmt.Errorf("it must have 1 to %d requirement_refs", maxPlanRefs)
	}
	for _, group := range a.Groups {
		outside := func(ref string) bool {
			return !slices.ContainsFunc(group.Items, func(item plugin.Item) bool { return item.Ref == ref })
		}
		if group.Satisfied() || slices.ContainsFunc(refs, outside) {
			continue
		}
		for _, item := range group.Items {
			offered := slices.ContainsFunc(item.Actions, func(action plugin.Action) bool { return action.ID == actionID })
			if offered && slices.Contains(refs, item.Ref) && stepFor(p.steps, group.ID, item.Ref) < 0 {
				step.GroupID, step.Ref = group.ID, item.Ref
				p.steps = append(p.steps, step)
				return nil
			}
		}
	}
	return errors.New("its requirement_refs must lie in one unmet group, and action_id must be an action of theirs that no earlier step has")
}

// isPlainText refuses what could hide or reorder the host's own words on a card.
func isPlainText(text string, limit int) bool {
	return strings.TrimSpace(text) != "" && len(text) <= 3*limit && len(utf16.Encode([]rune(text))) <= limit &&
		!strings.ContainsFunc(text, func(r rune) bool { return (unicode.IsControl(r) && r != '\n') || unicode.Is(unicode.Bidi_Control, r) })
}

func stepFor(steps []interaction.Step, groupID, ref string) int {
	return slices.IndexFunc(steps, func(s interaction.Step) bool { return s.GroupID == groupID && s.Ref == ref })
}
