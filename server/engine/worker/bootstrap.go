package worker

import (
	"embed"

	"plughost/server/engine/vm"
)

//go:embed js/*.js
var scripts embed.FS

// runtime holds the ways into the script's world; js/types.d.ts describes them as Entries.
type runtime struct {
	start, require, imported, call, invoke, reply, refuse, message, timer vm.Value
}

// bootstrap builds the realm up to where only the plugin is missing. The bindings go to the runtime
// as an argument and are never global, which keeps them from the plugin.
func (w *worker) bootstrap() (err error) {
	if w.vm, err = vm.New(w.limits.Heap); err != nil {
		return err
	}
	create, err := w.part("runtime")
	if err != nil {
		return err
	}
	entries, err := w.vm.Call(create, w.bindings())
	if err != nil {
		return err
	}
	for name, entry := range map[string]*vm.Value{
		"start":    &w.runtime.start,
		"call":     &w.runtime.call,
		"invoke":   &w.runtime.invoke,
		"require":  &w.runtime.require,
		"imported": &w.runtime.imported,
		"reply":    &w.runtime.reply,
		"refuse":   &w.runtime.refuse,
		"message":  &w.runtime.message,
		"timer":    &w.runtime.timer,
	} {
		if *entry, err = w.vm.Property(entries, name); err != nil {
			return err
		}
	}
	return nil
}

// Part returns the source of one of the embedded scripts, some of which also run on Node.
func Part(name string) ([]byte, error) { return scripts.ReadFile("js/" + name + ".js") }

// part returns the function that makes up one of the embedded scripts.
func (w *worker) part(name string) (vm.Value, error) {
	source, err := Part(name)
	if err != nil {
		return vm.Undefined, err
	}
	return w.vm.Evaluate("plughost:"+name, source)
}
