package native

import (
	"context"
	"fmt"
	"runtime"
	"strings"

	"plughost/domain/plugin"
)

// Examine tries out the confinement. What is lacking is a fault only if it was asked for, or an enabled plugin needs it.
func (l *Launcher) Examine(ctx context.Context, installed []*plugin.Plugin) []plugin.Finding {
	var needNode, needConfinement []string
	var stale []plugin.Finding
	for _, p := range installed {
		if !p.Enabled || p.Manifest.Native == nil {
			continue
		}
		if p.Manifest.Runtime.Node || p.Manifest.Workers != nil {
			needNode = append(needNode, p.ID)
		}
		if !p.Sandbox.Trusted {
			needConfinement = append(needConfinement, p.ID)
		}
		if _, err := l.grantRules(p); err != nil && l.Confined() {
			stale = append(stale, plugin.Finding{Name: "Grants of " + p.ID, Detail: "It cannot start: " + err.Error() + ".", Fix: "`plughost sandbox " + p.ID + "` lists its grants."})
		}
	}
	findings := append(l.probeWalls(ctx), stale...)
	if !l.Confined() {
		findings = append(findings, l.unconfined(needConfinement))
	}
	return append(findings, l.examineNode(needNode))
}

func (l *Launcher) unconfined(waiting []string) plugin.Finding {
	finding := plugin.Finding{
		Name: "Native code", OK: len(waiting) == 0,
		Detail: "This system cannot confine it, so only plugins that you have trusted run, and nothing is stopped." + blocked(waiting),
		Fix:    "Use Linux 6.2 or later, on amd64 or arm64, with Landlock (lsm=landlock, and allowed by any container); or run `plughost sandbox ID --trust`.",
	}
	if runtime.GOOS == "linux" {
		finding.Detail = fmt.Sprintf("Landlock ABI %d. %s", l.landlock, finding.Detail)
	}
	return finding
}

func (l *Launcher) examineNode(waiting []string) plugin.Finding {
	node, err := l.findNode()
	if err != nil {
		return plugin.Finding{
			Name: "Node.js", OK: len(waiting) == 0 && l.config.Node == "", Fix: nodeFix,
			Detail: "Not usable: " + err.Error() + ". Plugins that use nothing of Node work without it." + blocked(waiting),
		}
	}
	return plugin.Finding{Name: "Node.js", OK: true, Detail: node.version + " at " + node.path}
}

func blocked(ids []string) string {
	if len(ids) == 0 {
		return ""
	}
	return " These cannot run: " + strings.Join(ids, ", ") + "."
}
