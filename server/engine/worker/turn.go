package worker

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"time"

	"plughost/server/engine/vm"
	"plughost/server/engine/wire"
)

// identify installs the facade that the plugin's script expects.
func (w *worker) identify(pluginID, facade string) error {
	_, err := w.vm.Call(w.runtime.start, w.vm.NewString(pluginID), w.vm.NewString(facade))
	return err
}

// load gives the plugin's script to evaluate. Unlike in later turns, any exception is final.
func (w *worker) load(file string, script []byte, evaluate func(string, []byte) error) error {
	w.file = file
	w.vm.SetDeadline(time.Now().Add(w.limits.Load))
	if err := evaluate(file, bytes.TrimPrefix(script, []byte("\uFEFF"))); err != nil {
		return w.fatal(err, w.limits.Load)
	}
	if err := w.settle(nil, w.limits.Load); err != nil {
		return err
	}
	w.send(wire.Frame{Kind: wire.Loaded, Body: w.bytecode})
	return nil
}

func (w *worker) checkClassic(file string, script []byte) (err error) {
	w.bytecode, err = w.vm.Bytecode(file, script, wire.MaxBytecode)
	return err
}

// turn calls into the runtime and lets the script run until it yields. An error ends the worker.
func (w *worker) turn(entry vm.Value, labels ...string) error {
	args := make([]vm.Value, 0, 3)
	for _, label := range labels {
		args = append(args, w.vm.NewString(label))
	}
	w.vm.SetDeadline(time.Now().Add(w.limits.Turn))
	result, thrown := w.vm.Call(entry, args...)
	w.vm.Free(result)
	return w.settle(thrown, w.limits.Turn)
}

// settle runs the microtasks of a turn and reports what nothing caught, starting with thrown.
func (w *worker) settle(thrown error, limit time.Duration) error {
	for {
		if thrown != nil {
			if err := w.uncaught("Uncaught", thrown, limit); err != nil {
				return err
			}
		}
		if thrown = w.vm.RunJobs(); thrown == nil {
			break
		}
	}
	for _, reason := range w.vm.TakeRejections() {
		if err := w.uncaught("Uncaught (in promise)", reason, limit); err != nil {
			return err
		}
	}
	if w.vm.Halted() {
		return w.fatal(nil, limit)
	}
	return nil
}

// uncaught logs an exception, unless it is one that ends the worker. A stack overflow does when it
// gets this far, because there is no telling which call it has left without an answer.
func (w *worker) uncaught(prefix string, thrown error, limit time.Duration) error {
	exception, ok := errors.AsType[*vm.Exception](thrown)
	if !ok || exception.Overflow() || w.vm.Halted() {
		return w.fatal(thrown, limit)
	}
	w.sendText(wire.Log, "", "error", strings.TrimSpace(prefix+" "+exception.Text+"\n"+exception.Stack))
	return nil
}

// fatal words the reason why the worker ends. thrown may be nil if the VM is halted.
func (w *worker) fatal(thrown error, limit time.Duration) error {
	var reason string
	switch {
	case w.vm.Exhausted():
		reason = fmt.Sprintf("the script ran out of memory (its limit is %d MiB)", w.limits.Heap>>20)
	case w.vm.Overdue():
		reason = fmt.Sprintf("the script ran for %v without yielding", limit)
	default:
		reason = thrown.Error()
	}
	if exception, ok := errors.AsType[*vm.Exception](thrown); ok {
		if place := exception.Place(w.file); place != "" {
			reason += " at " + place
		}
	}
	return errors.New(reason)
}
