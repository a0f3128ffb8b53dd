//go:build !linux

package native

import (
	"context"

	"plughost/domain/plugin"
)

func (l *Launcher) probeWalls(context.Context) []plugin.Finding {
	return []plugin.Finding{{
		Name: "JavaScript worker", OK: true, Fix: "On Linux the kernel confines it too.",
		Detail: "It runs in a process of its own, in an engine with no files, sockets or programs. The system adds no second wall.",
	}}
}

// runProbe has no wall to try.
func runProbe(string) int { return 2 }
