package worker

import (
	"fmt"
	"slices"

	"plughost/domain/format/script"
	"plughost/server/engine/vm"
)

// modules are the files that a plugin may require or import, by path.
type modules map[string]script.Module

func (m modules) has(file string) bool {
	_, found := m[file]
	return found
}

func (m modules) Locate(from, specifier string) (string, error) {
	file, found := script.Resolve(from, specifier, m.has)
	if !found {
		return "", fmt.Errorf("cannot find the module %q, imported by %s", specifier, from)
	}
	return file, nil
}

func (m modules) Source(file string) []byte { return m[file].Source }

// asFunction wraps a CommonJS module, and keeps the numbers of its lines.
func asFunction(source []byte) []byte {
	return slices.Concat([]byte("(function (exports, require, module) {"), source, []byte("\n})"))
}

// runMain runs the entry. An ES module that awaits the host at its top level finishes later.
func (w *worker) runMain(file string, _ []byte) error {
	if w.modules[file].Kind != script.ESModule {
		_, err := w.vm.Call(w.runtime.require, w.vm.NewString(file))
		return err
	}
	namespace, err := w.vm.Import(file, w.modules)
	if err != nil {
		return err
	}
	defer w.vm.Free(namespace)
	if _, err := w.vm.Call(w.runtime.imported, w.vm.Keep(namespace)); err != nil {
		return err
	}
	if err := w.vm.RunJobs(); err != nil {
		return err
	}
	return w.vm.Rejection(namespace)
}

// check accepts a classic script, an ES module, or a CommonJS module, which may return.
func (w *worker) check(file string, source []byte) error {
	fault := w.vm.Check(file, source)
	if fault == nil || w.vm.Halted() {
		return fault
	}
	module := script.Read(file, source)
	if module.Kind == script.ESModule {
		return w.vm.CheckModule(file, module.Source)
	}
	if w.vm.Check(file, asFunction(module.Source)) == nil {
		return nil
	}
	return fault
}

func (w *worker) resolve(args []vm.Value) (vm.Value, error) {
	file, found := script.Resolve(w.vm.String(args[0]), w.vm.String(args[1]), w.modules.has)
	if !found {
		return vm.Undefined, nil
	}
	return w.vm.NewString(file), nil
}

func (w *worker) compile(args []vm.Value) (vm.Value, error) {
	module := w.modules[w.vm.String(args[0])]
	if module.Kind == script.JSON {
		return w.vm.ParseJSON(module.Source)
	}
	return w.vm.Compile(module.Path, asFunction(module.Source))
}
