package worker

import (
	"crypto/rand"
	"fmt"
	"math"
	"time"

	"plughost/server/engine/vm"
	"plughost/server/engine/wire"
)

// bindings returns all that the runtime can ask of Go; js/types.d.ts describes it as Host.
func (w *worker) bindings() vm.Value {
	host := w.vm.NewObject()
	w.vm.Bind(host, "part", 1, func(args []vm.Value) (vm.Value, error) { return w.part(w.vm.String(args[0])) })
	w.vm.Bind(host, "payload", 0, func([]vm.Value) (vm.Value, error) { return w.vm.ParseJSON(w.payload) })
	w.vm.Bind(host, "inexactPayload", 0, w.inexactPayload)
	w.vm.Bind(host, "result", 2, w.result)
	w.vm.Bind(host, "fail", 3, w.fail)
	w.vm.Bind(host, "progress", 1, w.progress)
	w.vm.Bind(host, "request", 3, w.request)
	w.vm.Bind(host, "log", 2, w.log)
	w.vm.Bind(host, "resolve", 2, w.resolve)
	w.vm.Bind(host, "compile", 1, w.compile)
	w.vm.Bind(host, "now", 0, w.milliseconds)
	w.vm.Bind(host, "wakeAt", 1, w.wakeAt)
	w.vm.Bind(host, "fillRandom", 1, w.fillRandom)
	w.vm.Bind(host, "encode", 1, w.encode)
	w.vm.Bind(host, "decode", 3, w.decode)
	w.vm.Bind(host, "encodingName", 1, w.encodingName)
	w.vm.Bind(host, "parseURL", 2, w.parseURL)
	w.vm.Bind(host, "changeURL", 3, w.changeURL)
	w.vm.Bind(host, "dateTable", 1, w.dateTable)
	w.vm.Bind(host, "segmentEnds", 2, w.segmentEnds)
	return host
}

// inexactPayload returns the payload's text if a plain parse might change one of its integers.
func (w *worker) inexactPayload([]vm.Value) (vm.Value, error) {
	if !hasLongInteger(w.payload) {
		return vm.Undefined, nil
	}
	return w.vm.NewText(w.payload)
}

func (w *worker) result(args []vm.Value) (vm.Value, error) {
	callID := w.vm.String(args[0])
	return vm.Undefined, w.serialise(args[1], func(text []byte) {
		w.send(wire.Frame{Kind: wire.Result, ID: callID, Body: text})
	})
}

func (w *worker) fail(args []vm.Value) (vm.Value, error) {
	w.sendText(wire.Failure, w.vm.String(args[0]), w.vm.String(args[1]), w.vm.String(args[2]))
	return vm.Undefined, w.spill()
}

func (w *worker) progress(args []vm.Value) (vm.Value, error) {
	w.send(wire.Frame{Kind: wire.Progress, ID: w.vm.String(args[0])})
	// A heartbeat often comes just before long work, and is of no use after it.
	return vm.Undefined, w.flush()
}

func (w *worker) request(args []vm.Value) (vm.Value, error) {
	id, capability := w.vm.String(args[0]), w.vm.String(args[1])
	var sent bool
	err := w.serialise(args[2], func(params []byte) {
		if sent = w.budget.Take(len(params)); sent {
			w.requests[id] = len(params)
			w.send(wire.Frame{Kind: wire.Request, ID: id, Name: capability, Body: params})
		}
	})
	return vm.NewBool(sent), err
}

func (w *worker) answered(requestID string) {
	w.budget.Release(w.requests[requestID])
	delete(w.requests, requestID)
}

// serialise lends use the JSON of value, if a frame can carry it.
func (w *worker) serialise(value vm.Value, use func(text []byte)) error {
	var size int
	err := w.vm.Stringify(value, func(text []byte) {
		if size = len(text); size <= wire.MaxPayload {
			use(text)
		}
	})
	if err != nil {
		return err
	}
	if size > wire.MaxPayload {
		return fmt.Errorf("it is larger than the limit of %d MiB", wire.MaxPayload>>20)
	}
	return w.spill()
}

func (w *worker) log(args []vm.Value) (vm.Value, error) {
	w.sendText(wire.Log, "", w.vm.String(args[0]), w.vm.String(args[1]))
	return vm.Undefined, w.spill()
}

// spill keeps what a script says in one long turn from piling up outside its heap limit.
func (w *worker) spill() error {
	if len(w.outbox) < keptBuffer {
		return nil
	}
	return w.flush()
}

func (w *worker) milliseconds([]vm.Value) (vm.Value, error) {
	return vm.NewNumber(float64(w.now()) / float64(time.Millisecond)), nil
}

func (w *worker) wakeAt(args []vm.Value) (vm.Value, error) {
	w.timers.next = never
	if at := vm.Number(args[0]) * float64(time.Millisecond); at < float64(never) {
		w.timers.next = time.Duration(math.Ceil(at))
	}
	return vm.Undefined, nil
}

func (w *worker) fillRandom(args []vm.Value) (vm.Value, error) {
	buffer, err := w.vm.Buffer(args[0])
	if err != nil {
		return vm.Undefined, err
	}
	_, err = rand.Read(buffer)
	return vm.Undefined, err
}
