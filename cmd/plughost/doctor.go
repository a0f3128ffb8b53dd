package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"plughost/domain/plugin"
	"plughost/handlers/rest"
	"plughost/server/datadir"
	"plughost/server/doctor"
	"plughost/server/native"
)

func doctorCommand(t *target) *cobra.Command {
	var asJSON bool
	var node string
	var settings *hostSettings
	command := &cobra.Command{
		Use: "doctor", Short: "Examine the settings, the data, the host, its plugins and their confinement, and say how to fix each fault", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			findings, err := t.examine(command.Context(), settings, node)
			if err != nil {
				return err
			}
			if asJSON {
				encoded, err := json.Marshal(rest.FindingList{Findings: findings}, lenient)
				if err != nil {
					return err
				}
				printJSON(encoded)
			} else {
				printFindings(findings)
			}
			if slices.ContainsFunc(findings, func(f rest.Finding) bool { return !f.Ok }) {
				return errReported
			}
			return nil
		},
	}
	settings = clusterSettings(command)
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().StringVar(&node, "node", "", "path of Node.js, for when no host is running (PLUGHOST_NODE)")
	return command
}

// examine leaves confinement to the host if there is one, since its account, PATH and plugins are those that count.
func (t *target) examine(ctx context.Context, settings *hostSettings, node string) ([]rest.Finding, error) {
	c, unreachable := t.connect()
	running := !errors.Is(unreachable, datadir.ErrNotRunning)
	var findings []plugin.Finding
	if t.url == "" {
		dir, err := datadir.At(t.dataDir)
		if err != nil {
			return nil, err
		}
		config, file, err := settings.load(t)
		node = cmp.Or(node, config.Node)
		findings = slices.Concat(doctor.Settings(config, file, err, running), doctor.Storage(ctx, config, dir, running))
	}
	if !running {
		findings = append(findings, native.New(native.Config{Node: node}).Examine(ctx, nil)...)
		findings = append(findings, plugin.Note("Host", "None is running, so this shell was examined, and no installed plugin.", "To include them, start it with `plughost serve`."))
		return rest.ListFindings(findings).Findings, nil
	}
	var host rest.Host
	var plugins rest.PluginList
	var confinement rest.FindingList
	for _, ask := range []struct {
		path string
		into any
	}{{"/readyz", nil}, {"/v1/host", &host}, {"/v1/plugins", &plugins}} {
		if unreachable == nil {
			unreachable = c.do(ctx, http.MethodGet, ask.path, nil, ask.into)
		}
	}
	if unreachable == nil && host.User.Admin {
		unreachable = c.do(ctx, http.MethodGet, "/v1/confinement", nil, &confinement)
	}
	if unreachable != nil {
		findings = append(findings, plugin.Fault("Host", unreachable.Error(), "Check PLUGHOST_URL and PLUGHOST_TOKEN if you set them; otherwise read the host's log, and restart it."))
	} else {
		findings = append(append(findings, examineVersion(host)), examinePlugins(plugins.Plugins)...)
	}
	return append(rest.ListFindings(findings).Findings, confinement.Findings...), nil
}

func examineVersion(host rest.Host) plugin.Finding {
	detail := fmt.Sprintf("Version %s is ready at %s.", host.Version, host.URL)
	if host.Version != version() {
		return plugin.Note("Host", detail+" This command is "+version()+".", "Restart the host from the same binary.")
	}
	return plugin.Sound("Host", detail)
}

func examinePlugins(plugins []rest.PluginSummary) (findings []plugin.Finding) {
	for _, p := range plugins {
		switch name := "Plugin " + p.ID; {
		case !p.Enabled:
		case p.State == plugin.StateFused || p.State == plugin.StateLoadError:
			findings = append(findings, plugin.Fault(name, cmp.Or(p.Error, "It does not run."),
				fmt.Sprintf("Read `plughost logs %[1]s`, then try `plughost reload %[1]s`, or install it again.", p.ID)))
		case p.Yanked:
			findings = append(findings, plugin.Note(name, "Its provider has withdrawn this version. "+p.YankReason, "`plughost update "+p.ID+"`, or uninstall it."))
		case p.NeedsSetup:
			findings = append(findings, plugin.Note(name, "It needs a key or a sign-in, so its next call will wait for you.", "`plughost setup "+p.ID+"`"))
		}
	}
	return findings
}

func printFindings(findings []rest.Finding) {
	var rows [][]string
	for _, f := range findings {
		verdict := "ok"
		if !f.Ok {
			verdict = "FAULT"
		} else if f.Fix != "" {
			verdict = "note"
		}
		rows = append(rows, []string{verdict, f.Name, f.Detail})
		if f.Fix != "" {
			rows = append(rows, []string{"", "", "Fix: " + f.Fix})
		}
	}
	printTable(rows)
}
