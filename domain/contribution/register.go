package contribution

import (
	"slices"
	"strings"
	"unicode"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// Limits on what one plugin registers, far above what real ones do.
const (
	maxRegistered  = 1000
	maxName        = 128
	maxTitle       = 512
	maxKeywords    = 32
	maxDescription = 8 << 10
	maxSchema      = 64 << 10
)

func invalid(format string, args ...any) error {
	return plugin.Errorf(plugin.CodeInvalidArgument, format, args...)
}

func isName(text string) bool {
	return text != "" && len(text) <= maxName && !strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) })
}

// RegisterTool adds a tool, or replaces the process's own of that name.
func (r *Registry) RegisterTool(seat plugin.Seat, tool plugin.Tool) error {
	switch {
	case !isName(tool.Name):
		return invalid("A tool's name must be 1 to %d bytes of text.", maxName)
	case len(tool.Description) > maxDescription || len(tool.Parameters) > maxSchema:
		return invalid("A tool's description may have %d KiB, and its schema %d KiB.", maxDescription>>10, maxSchema>>10)
	case tool.Parameters.Kind() != '{':
		return invalid("A tool's schema must be an object.")
	}
	return r.edit(seat, func(s *set) (err error) {
		s.tools, err = with(s.tools, tool, func(t plugin.Tool) bool { return t.Name == tool.Name })
		return err
	})
}

// UnregisterTool removes one of the process's own tools, if it has it.
func (r *Registry) UnregisterTool(seat plugin.Seat, name string) error {
	return r.edit(seat, func(s *set) error {
		s.tools = slices.DeleteFunc(slices.Clone(s.tools), func(t plugin.Tool) bool { return t.Name == name })
		return nil
	})
}

// RegisterCommand adds a command, or replaces the process's own of that id.
func (r *Registry) RegisterCommand(seat plugin.Seat, command plugin.Command) error {
	switch {
	case !isName(command.ID):
		return invalid("A command's id must be 1 to %d bytes of text.", maxName)
	case strings.TrimSpace(command.Title) == "" || len(command.Title) > maxTitle || len(command.Category) > maxTitle:
		return invalid("A command needs a title; it and the category may have %d bytes.", maxTitle)
	case len(command.Keywords) > maxKeywords || slices.ContainsFunc(command.Keywords, func(k string) bool { return len(k) > maxName }):
		return invalid("A command may have %d keywords of %d bytes.", maxKeywords, maxName)
	}
	return r.edit(seat, func(s *set) (err error) {
		s.commands, err = with(s.commands, command, func(c plugin.Command) bool { return c.ID == command.ID })
		return err
	})
}

// UnregisterCommand removes one of the process's own commands, if it has it.
func (r *Registry) UnregisterCommand(seat plugin.Seat, id string) error {
	return r.edit(seat, func(s *set) error {
		s.commands = slices.DeleteFunc(slices.Clone(s.commands), func(c plugin.Command) bool { return c.ID == id })
		return nil
	})
}

// edit changes nothing for a process whose registrations do not count: that of a workspace, or one that is unloading.
func (r *Registry) edit(seat plugin.Seat, change func(*set) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.sets[seat.Life]
	if s == nil {
		return nil
	}
	err := change(s)
	if err == nil && r.loaded[s.owner] == s {
		r.changed(s.user)
		r.hub.PluginChanged(s.user, s.pluginID, event.Contributions)
	}
	return err
}

func with[T any](list []T, item T, same func(T) bool) ([]T, error) {
	switch i := slices.IndexFunc(list, same); {
	case i >= 0:
		return slices.Replace(slices.Clone(list), i, i+1, item), nil
	case len(list) >= maxRegistered:
		return list, plugin.Errorf(plugin.CodeLimitExceeded, "A plugin may register %d of a kind.", maxRegistered)
	default:
		return append(slices.Clip(list), item), nil
	}
}
