package registry

import (
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

func TestNoWritesThatANodeHearsOfTogetherHideEachOther(t *testing.T) {
	paths := rapid.SliceOfDistinct(rapid.SampledFrom([]string{"/a", "/b"}), rapid.ID)
	records := rapid.Custom(func(t *rapid.T) *plugin.Record {
		return &plugin.Record{
			Digest: rapid.SampledFrom([]string{"x", "y"}).Draw(t, "digest"), Previous: &plugin.Release{Digest: "y"},
			UpdatedAt:  time.Unix(rapid.Int64Range(0, 1).Draw(t, "updated"), 0),
			Generation: rapid.IntRange(0, 1).Draw(t, "generation"), Enabled: rapid.Bool().Draw(t, "enabled"),
			Revoked: []plugin.Permission{plugin.PermissionTools}[:rapid.IntRange(0, 1).Draw(t, "revoked")],
			Sandbox: plugin.Sandbox{Write: paths.Draw(t, "write")}, Reach: plugin.Reach{OnlyIn: paths.Draw(t, "only in")},
		}
	})
	rapid.Check(t, func(t *rapid.T) {
		before, after := records.Draw(t, "before"), records.Draw(t, "after")
		reasons := reasonsFor(before, after)
		restarts := slices.ContainsFunc(reasons, func(reason event.Reason) bool { return event.Change{Reason: reason}.Lifecycle() })
		withdrawn := slices.ContainsFunc(before.Sandbox.Write, func(path string) bool { return !slices.Contains(after.Sandbox.Write, path) })
		for rule, broken := range map[string]bool{
			"every write is announced":                     len(reasons) == 0,
			"another version or generation is started":     (before.Digest != after.Digest || before.Generation != after.Generation) && !restarts,
			"a withdrawn folder stops what could write it": withdrawn && !slices.Contains(reasons, event.Sandbox),
			"a disable is heard":                           before.Enabled && !after.Enabled && !slices.Contains(reasons, event.Disable),
			"a revocation is heard":                        len(before.Revoked) < len(after.Revoked) && !slices.Contains(reasons, event.Permissions),
		} {
			if broken {
				t.Fatalf("%v breaks the rule that %s", reasons, rule)
			}
		}
	})
}
