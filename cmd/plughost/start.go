package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"plughost/server/datadir"
)

const (
	startTimeout = 30 * time.Second
	startPoll    = 5 * time.Millisecond
)

// connectOrStart is connect for the commands that start the host if need be.
func (t *target) connectOrStart(ctx context.Context) (*client, error) {
	c, err := t.connect()
	if !errors.Is(err, datadir.ErrNotRunning) {
		return c, err
	}
	dir, err := datadir.At(t.dataDir)
	if err != nil {
		return nil, err
	}
	if err := t.startHost(ctx, dir); err != nil {
		return nil, err
	}
	return t.connect()
}

// startHost returns once a host serves the directory. Of several commands that try at once, one starts it.
func (t *target) startHost(ctx context.Context, dir datadir.Dir) error {
	ctx, cancel := context.WithTimeoutCause(ctx, startTimeout, fmt.Errorf("the host did not start within %s; see %s", startTimeout, dir.Path(datadir.Log)))
	defer cancel()
	done, err := dir.TakeTurn(ctx)
	if err != nil {
		return err
	}
	defer done()
	var (
		pid     int
		exited  <-chan error
		failure error
	)
	for {
		if _, err := dir.FindHost(); !errors.Is(err, datadir.ErrNotRunning) {
			if err == nil && pid != 0 && failure == nil {
				fmt.Fprintf(os.Stderr, "Started the host as process %d. Its log is %s.\n", pid, dir.Path(datadir.Log))
			}
			return err
		}
		if pid == 0 || failure != nil {
			// A host that was started in another way may be on its way up, or down.
			switch claimed, err := dir.Claimed(); {
			case err != nil:
				return err
			case claimed:
			case failure != nil:
				return failure
			default:
				if pid, exited, err = t.spawnHost(dir); err != nil {
					return err
				}
			}
		}
		select {
		case <-time.After(startPoll):
		case failure = <-exited:
		case <-ctx.Done():
			return context.Cause(ctx)
		}
	}
}

// spawnHost runs `serve` in the background, where it outlives this command and its terminal.
func (t *target) spawnHost(dir datadir.Dir) (pid int, exited <-chan error, err error) {
	self, err := os.Executable()
	if err != nil {
		return 0, nil, err
	}
	config, err := t.configArgs()
	if err != nil {
		return 0, nil, err
	}
	// What is there stays: it may say why the last host died.
	log, err := os.OpenFile(dir.Path(datadir.Log), os.O_CREATE|os.O_RDWR|os.O_APPEND, 0o600)
	if err != nil {
		return 0, nil, err
	}
	earlier, err := log.Seek(0, io.SeekEnd)
	if err != nil {
		return 0, nil, errors.Join(err, log.Close())
	}
	serve := exec.Command(self, append([]string{"serve", "--data-dir", string(dir)}, config...)...)
	serve.Dir, serve.Stdout, serve.Stderr, serve.SysProcAttr = string(dir), log, log, detached()
	serve.Env = slices.DeleteFunc(os.Environ(), func(variable string) bool { return !hostNeeds(variable) })
	keepDescriptors()
	if err := serve.Start(); err != nil {
		return 0, nil, errors.Join(err, log.Close())
	}
	failed := make(chan error, 1)
	go func() {
		defer log.Close()
		_ = serve.Wait() // its log says why
		output, _ := io.ReadAll(io.NewSectionReader(log, earlier, 4096))
		failed <- fmt.Errorf("the host did not start: %s", strings.TrimPrefix(strings.TrimSpace(string(output)), "plughost: "))
	}()
	return serve.Process.Pid, failed, nil
}

// hostVariables are those that the host reads, or passes on to native code. A client's environment
// also holds its API keys, which have no place in a process that lives on.
var hostVariables = []string{
	"HOME", "PATH", "USER", "LOGNAME", "LANG", "TZ", "TMPDIR",
	"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "NO_PROXY",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE",
	"DOCKER_HOST", "DOCKER_CONTEXT", "DOCKER_CONFIG", "CONTAINER_HOST",
	"ASDF_DIR", "ASDF_DATA_DIR", "MISE_DATA_DIR", "MISE_CONFIG_DIR", "VOLTA_HOME", "PYENV_ROOT", "NODENV_ROOT",
	"APPDATA", "LOCALAPPDATA", "USERPROFILE", "SYSTEMROOT", "SYSTEMDRIVE", "COMSPEC", "PATHEXT", "PROGRAMFILES", "PROGRAMDATA", "TEMP", "TMP",
}

func hostNeeds(variable string) bool {
	name, _, _ := strings.Cut(strings.ToUpper(variable), "=")
	family, _, _ := strings.Cut(name, "_")
	return slices.Contains(hostVariables, name) || family == "LC" || family == "XDG" || (family == "PLUGHOST" && name != "PLUGHOST_TOKEN")
}
