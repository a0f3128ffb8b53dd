package engine

import (
	"plughost/domain/format/script"
	"plughost/domain/plugin"
	"plughost/server/engine/wire"
)

func identify(m *plugin.Manifest) wire.Frame {
	return wire.Frame{Kind: wire.Identify, ID: m.ID, Name: m.Runtime.Facade, Body: m.Source}
}

// scriptFrames hand a plugin's code to a worker, which can read no file. The entry of a plugin with
// a lifecycle is a module, since that is where it exports its hooks.
func (e *Engine) scriptFrames(l plugin.Launch) ([]wire.Frame, error) {
	frames, entry := []wire.Frame{identify(l.Manifest)}, l.Manifest.Runtime.Entry
	if !l.Manifest.Runtime.Loads {
		return append(frames, e.compiled.loadFrame(entry, l.Script)), nil
	}
	program, err := script.Collect(l.Seat.Plugin.Files, entry)
	if err != nil {
		return nil, &plugin.ExitError{Reason: "the plugin's code cannot be read: " + err.Error()}
	}
	if program.Node {
		return nil, &plugin.ExitError{Reason: "the plugin's code has changed and now needs Node.js: load it again"}
	}
	for _, module := range program.Modules {
		frames = append(frames, wire.Frame{Kind: wire.Module, ID: string(module.Kind), Name: module.Path, Body: module.Source})
	}
	return append(frames, wire.Frame{Kind: wire.Main, Name: program.Modules[0].Path}), nil
}
