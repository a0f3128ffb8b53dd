package engine

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"plughost/domain/format/script"
	"plughost/domain/plugin"
	"plughost/server/engine/node"
	"plughost/server/engine/wire"
	"plughost/server/native"
)

// nodeHeapFactor allows for V8's larger objects, and for plugins that chose Node to work on whole files.
const nodeHeapFactor = 4

// LaunchOnNode is Launch for a plugin that needs Node.js, which it starts under the plugin's sandbox.
func (e *Engine) LaunchOnNode(ctx context.Context, launcher *native.Launcher, l plugin.Launch) (plugin.Process, error) {
	limits := e.limits
	limits.Heap *= nodeHeapFactor
	child, err := startNode(ctx, launcher, l, limits.Heap)
	if err != nil {
		return nil, err
	}
	p := e.adoptIfOpen(child, limits)
	if p == nil {
		child.kill()
		<-child.exited
		child.close()
		return nil, errClosed
	}
	p.loads = l.Manifest.Runtime.Loads
	entry := script.Read(l.Manifest.Runtime.Entry, l.Script)
	main := wire.Frame{Kind: wire.Main, ID: string(entry.Kind), Name: filepath.FromSlash(entry.Path)}
	if err := p.load(ctx, l.Host, identify(l.Manifest), main); err != nil {
		return nil, err
	}
	return p, nil
}

func (e *Engine) adoptIfOpen(child *child, limits Limits) *process {
	e.mu.Lock()
	defer e.mu.Unlock()
	if e.processes == nil {
		return nil
	}
	return e.adopt(child, limits)
}

func startNode(ctx context.Context, launcher *native.Launcher, l plugin.Launch, heap int64) (*child, error) {
	executable, err := launcher.Node()
	if err != nil {
		return nil, err
	}
	program, err := node.Program()
	if err != nil {
		return nil, fmt.Errorf("make the program for Node.js: %w", err)
	}
	return connect(func(c *child, childIn, childOut *os.File) error {
		process, err := launcher.Start(ctx, native.Spec{
			Seat:  l.Seat,
			Argv:  []string{executable, fmt.Sprint("--max-old-space-size=", heap>>20), "-"},
			Env:   []string{"PI_PLUGIN_ID=" + l.Manifest.ID, "NODE_ENV=production"},
			Files: []*os.File{childIn, childOut},
		})
		if err != nil {
			return err
		}
		exited := make(chan exit, 1)
		go func() { exited <- attend(process, program, l.Host) }()
		c.kill, c.exited = process.Kill, exited
		return nil
	})
}

// attend gives Node its program, and logs what it prints until it has ended.
func attend(process *native.Process, program []byte, host plugin.Host) exit {
	var streams sync.WaitGroup
	logs := newLogLimiter()
	streams.Go(func() { logs.relay(host, "info", process.Stdout) })
	streams.Go(func() { logs.relay(host, "error", process.Stderr) })
	_, _ = process.Stdin.Write(program) // if Node has died, Wait says why
	_ = process.Stdin.Close()
	ended := process.Wait()
	streams.Wait()
	return exit{reason: ended.Reason}
}
