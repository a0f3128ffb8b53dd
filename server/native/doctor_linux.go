package native

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"plughost/domain/plugin"
	"plughost/server/datadir"
	"plughost/storage"
)

const wallFix = "If the host runs in a container or under systemd, allow the seccomp and landlock system calls there; otherwise report this as a bug."

// probeWalls runs this binary under each confinement, against a file and listeners made for the purpose.
func (l *Launcher) probeWalls(ctx context.Context) []plugin.Finding {
	ctx, cancel := context.WithTimeout(ctx, probePatience)
	defer cancel()
	targets, release, err := makeTargets()
	defer release()
	if err != nil {
		return []plugin.Finding{{Name: "Confinement", Detail: "It could not be tried: " + err.Error(), Fix: "Set TMPDIR to a short path that the host can write."}}
	}
	worker := targets
	worker.Worker, worker.Attempts = true, []string{tryRead, tryStat, tryWrite, tryNetwork, trySocket, trySignal, tryStart}
	stopped, err := probeWorker(ctx, worker)
	findings := []plugin.Finding{judge("JavaScript worker", fmt.Sprintf("Seccomp allow-list, Landlock ABI %d.", l.landlock), worker.Attempts, stopped, err)}
	if !l.Confined() {
		return findings
	}

	walls, gaps := []string{tryRead, tryWrite, tryNetwork, trySocket, trySignal, tryInspect, tryLinger}, []string{tryStat, tryChmod}
	targets.Attempts = slices.Concat(walls, gaps)
	stopped, err = l.probeNative(ctx, targets)
	findings = append(findings, judge("Native code", fmt.Sprintf("Landlock ABI %d, seccomp, %d GiB a process.", l.landlock, maxMemory>>30), walls, stopped, err))
	note := func(name, detail, fix string) {
		findings = append(findings, plugin.Finding{Name: name, OK: true, Detail: detail, Fix: fix})
	}
	if gaps = slices.DeleteFunc(gaps, func(gap string) bool { return stopped[gap] }); err == nil && len(gaps) > 0 {
		note("Native code's limits", "Not stopped: "+strings.Join(gaps, "; ")+". Processor time and disk space have no limit.",
			"Run the host under an account of its own, with a cgroup's limits (systemd's CPUQuota and TasksMax).")
	}
	if !l.landlock.ScopesSignals() {
		note("Signals", "Native code cannot signal even its own children, so its timeouts may not end them.", "Use Linux 6.12 or later.")
	}
	if !l.landlock.SelectsSockets() {
		note("Unix sockets", "A grant of one socket opens all, so only trusted plugins get one.", "Use a kernel with Landlock ABI 9 or later.")
	}
	return findings
}

func judge(name, means string, walls []string, stopped map[string]bool, err error) plugin.Finding {
	if err != nil {
		return plugin.Finding{Name: name, Detail: fmt.Sprintf("A confined process did not run: %v", err), Fix: wallFix}
	}
	if breached := slices.DeleteFunc(slices.Clone(walls), func(wall string) bool { return stopped[wall] }); len(breached) > 0 {
		return plugin.Finding{Name: name, Detail: means + " Not stopped: " + strings.Join(breached, "; ") + ".", Fix: wallFix}
	}
	return plugin.Finding{Name: name, OK: true, Detail: means + " Stopped: " + strings.Join(walls, "; ") + "."}
}

// makeTargets lays out a scratch data directory. release is never nil.
func makeTargets() (targets probe, release func(), err error) {
	dir, err := os.MkdirTemp("", "plughost-doctor-")
	if err != nil {
		return targets, func() {}, err
	}
	var listeners []net.Listener
	listen := func(network, address string) string {
		listener, failure := net.Listen(network, address)
		if err = errors.Join(err, failure); failure != nil {
			return ""
		}
		listeners = append(listeners, listener)
		return listener.Addr().String()
	}
	targets = probe{
		File: filepath.Join(dir, "file"), Package: filepath.Join(dir, datadir.Packages),
		Address: listen("tcp", "127.0.0.1:0"), Socket: listen("unix", filepath.Join(dir, "socket")),
	}
	err = errors.Join(err, os.WriteFile(targets.File, nil, 0o600), os.Mkdir(targets.Package, 0o700), os.Mkdir(filepath.Join(dir, datadir.Temp), 0o700))
	return targets, func() {
		for _, listener := range listeners {
			_ = listener.Close()
		}
		_ = os.RemoveAll(dir)
	}, err
}

func probeWorker(ctx context.Context, p probe) (stopped map[string]bool, err error) {
	cmd := exec.CommandContext(ctx, "/proc/self/exe", p.arguments()...)
	cmd.Env = []string{}
	output, err := cmd.Output()
	if err == nil {
		err = json.Unmarshal(output, &stopped)
	}
	return stopped, err
}

// probeNative takes the path that a plugin takes, with a launcher that knows only the scratch directory.
func (l *Launcher) probeNative(ctx context.Context, p probe) (stopped map[string]bool, err error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	dir := datadir.Dir(filepath.Dir(p.Package))
	subject := &plugin.Plugin{Record: plugin.Record{Installation: "doctor"}, Manifest: &plugin.Manifest{}, Dir: p.Package}
	data := &storage.NativeData{Dir: dir.Path(datadir.NativeData), Installations: func() []string { return []string{subject.Installation} }}
	scratch := New(Config{Dir: dir, Data: data, Log: slog.New(slog.DiscardHandler)})
	scratch.landlock = l.landlock
	process, err := scratch.Start(ctx, Spec{Seat: plugin.Seat{Plugin: subject}, Argv: append([]string{executable}, p.arguments()...)})
	if err != nil {
		return nil, err
	}
	defer process.Stop()
	defer context.AfterFunc(ctx, process.Kill)()
	if json.NewDecoder(process.Stdout).Decode(&stopped) != nil {
		return nil, process.Wait()
	}
	process.Kill()
	_, _ = io.Copy(io.Discard, process.Stdout)
	stopped[tryLinger] = ctx.Err() == nil
	return stopped, nil
}
