// Package worker is the child process that runs one plugin's script.
//
// It is one loop on one goroutine: read a frame, run the script until it yields, write what it
// said. Even timers are kept by the host, so an idle worker is blocked in a read, and the host knows
// whenever the worker ought to be busy.
package worker

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"time"
	_ "time/tzdata" // Intl's time zones, since a confined worker can open no file

	"plughost/domain/format/script"
	"plughost/server/engine/vm"
	"plughost/server/engine/wire"
	"plughost/server/sandbox"
)

const (
	// heapCopies allows for the heap and a payload in transit, each mapped at up to twice its size.
	heapCopies = 6
	// runtimeHeadroom is for the Go runtime, above all the stack of the deepest recursion, which the
	// race detector's shadow memory makes several times larger.
	runtimeHeadroom = 1 << 30
	// flushInterval lets the host start on early answers while the worker is still in a long batch.
	flushInterval = 100 * time.Microsecond
	// keptBuffer is the most that a buffer keeps between frames, so one large payload costs nothing later.
	keptBuffer = 1 << 20
)

// Limits are the bounds that the worker holds its script to.
type Limits struct {
	Heap       int64
	Load, Turn time.Duration
}

type worker struct {
	limits  Limits
	vm      *vm.VM
	runtime runtime
	started time.Time
	// file is the name of the plugin's script.
	file    string
	modules modules
	// bytecode is what a Check made of the script.
	bytecode []byte

	in    *bufio.Reader
	inbox []byte
	// payload is the body of the frame in hand.
	payload  []byte
	finished uint64

	out     io.Writer
	outbox  []byte
	flushed time.Time

	timers   timers
	requests map[string]int
	budget   wire.RequestBudget
}

// Run confines the process, and serves the host until it hangs up or the script fails for good.
// The host is told of a failure before it is returned.
func Run(limits Limits, in io.Reader, out io.Writer) error {
	w := &worker{
		limits:   limits,
		started:  time.Now(),
		in:       bufio.NewReaderSize(in, wire.BufferSize),
		out:      out,
		timers:   timers{next: never, announced: never},
		modules:  modules{},
		requests: map[string]int{},
	}
	err := w.serve()
	if errors.Is(err, io.EOF) {
		return nil
	}
	w.sendText(wire.Fatal, "", "", err.Error())
	return errors.Join(err, w.flush())
}

func (w *worker) serve() error {
	if err := w.bootstrap(); err != nil {
		return fmt.Errorf("the JavaScript runtime did not start: %w", err)
	}
	if err := sandbox.ConfineSelf(uint64(heapCopies*w.limits.Heap + runtimeHeadroom)); err != nil {
		return fmt.Errorf("the plugin's process could not be confined: %w", err)
	}
	for {
		frame, err := wire.Read(w.in, w.room)
		if err != nil {
			return err
		}
		w.payload = frame.Body
		if err := w.handle(frame); err != nil {
			return err
		}
		w.payload = nil
		w.finished++
		if w.in.Buffered() == 0 || time.Since(w.flushed) > flushInterval {
			if err := w.yield(); err != nil {
				return err
			}
		}
	}
}

func (w *worker) handle(frame wire.Frame) error {
	switch frame.Kind {
	case wire.Identify:
		return w.identify(frame.ID, frame.Name)
	case wire.Load:
		return w.load(frame.Name, frame.Body, w.vm.Run)
	case wire.LoadBytecode:
		return w.load(frame.Name, nil, func(string, []byte) error { return w.vm.RunBytecode(frame.Body) })
	case wire.Check:
		if frame.ID == wire.MayBeModule {
			return w.load(frame.Name, frame.Body, w.check)
		}
		return w.load(frame.Name, frame.Body, w.checkClassic)
	case wire.Module:
		w.modules[frame.Name] = script.Module{Path: frame.Name, Kind: script.Kind(frame.ID), Source: bytes.Clone(frame.Body)}
		return nil
	case wire.Main:
		return w.load(frame.Name, nil, w.runMain)
	case wire.Invoke:
		return w.turn(w.runtime.invoke, frame.ID, frame.Name)
	case wire.Call:
		return w.turn(w.runtime.call, frame.ID, frame.Name)
	case wire.Reply:
		w.answered(frame.ID)
		return w.turn(w.runtime.reply, frame.ID)
	case wire.Refusal:
		w.answered(frame.ID)
		return w.turn(w.runtime.refuse, frame.ID, frame.Name, string(frame.Body))
	case wire.Message:
		return w.turn(w.runtime.message, frame.Name)
	case wire.Wake:
		return w.runTimers()
	default:
		return fmt.Errorf("the host sent a frame of unknown kind %d", frame.Kind)
	}
}

func (w *worker) room(_ wire.Kind, size int) ([]byte, error) {
	if size > keptBuffer {
		return make([]byte, size), nil
	}
	if size > len(w.inbox) {
		w.inbox = make([]byte, size)
	}
	return w.inbox[:size], nil
}

func (w *worker) send(frame wire.Frame) { w.outbox = frame.Append(w.outbox) }

func (w *worker) sendText(kind wire.Kind, id, name, text string) {
	w.send(wire.Frame{Kind: kind, ID: id, Name: name, Body: []byte(text[:min(len(text), wire.MaxText)])})
}

// yield tells the host that the script is between turns, along with all that it has said.
func (w *worker) yield() error {
	w.announceTimer()
	w.send(wire.Counter(wire.Yielded, w.finished))
	return w.flush()
}

func (w *worker) flush() error {
	_, err := w.out.Write(w.outbox)
	w.outbox = w.outbox[:0]
	if cap(w.outbox) > keptBuffer {
		w.outbox = nil
	}
	w.flushed = time.Now()
	return err
}
