package native

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/Masterminds/semver/v3"
)

const (
	// oldestNode is the first major version with fetch, which plugins take for granted.
	oldestNode = 18
	// nodePatience allows for a version manager's shim on a busy machine.
	nodePatience = 15 * time.Second

	nodeFix = "Install Node.js 18 or later on the host's PATH, or start the host with --node PATH (PLUGHOST_NODE)."
)

type nodeInstallation struct{ path, version string }

// Node returns the absolute path of Node.js, or a *plugin.ExitError that says how to get it.
func (l *Launcher) Node() (string, error) {
	node, err := l.findNode()
	if err != nil {
		return "", refused("it needs Node.js, but %v. %s", err, nodeFix)
	}
	return node.path, nil
}

// findNode remembers only a success, and only while the file lasts, so installing Node needs no restart.
func (l *Launcher) findNode() (nodeInstallation, error) {
	l.finding.Lock()
	defer l.finding.Unlock()
	_, err := os.Stat(l.node.path)
	if err != nil {
		l.node, err = askNode(cmp.Or(l.config.Node, "node"))
	}
	return l.node, err
}

// askNode has Node say where it is, since what PATH finds may be a shim that works only in the user's home.
func askNode(name string) (none nodeInstallation, err error) {
	command, err := exec.LookPath(name)
	if err != nil {
		return none, fmt.Errorf("no program %q was found", name)
	}
	ctx, cancel := context.WithTimeout(context.Background(), nodePatience)
	defer cancel()
	cmd := exec.CommandContext(ctx, command, "-p", "process.version + ' ' + process.execPath")
	cmd.Env, cmd.WaitDelay = append(os.Environ(), "NODE_OPTIONS="), time.Second
	output, err := cmd.Output()
	if err != nil {
		return none, fmt.Errorf("%s did not run: %w", command, err)
	}
	version, path, _ := strings.Cut(strings.TrimSpace(string(output)), " ")
	parsed, err := semver.NewVersion(version)
	if err != nil || !filepath.IsAbs(path) {
		return none, fmt.Errorf("%s is not Node.js", command)
	}
	if parsed.Major() < oldestNode {
		return none, fmt.Errorf("%s is %s, which is too old", command, version)
	}
	return nodeInstallation{path, version}, nil
}
