package setup

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"plughost/domain/plugin"
)

var (
	// namesKey ends a command line whose next word is a credential.
	namesKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)(key|token|secret|password|bearer)[=: ] ?$`) })
	// oneWord is neither an option nor anything that a shell would act on.
	oneWord = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\w+/][\w.+/=:@-]*$`) })
	// pathLike leaves out the base64 that merely starts with a slash.
	pathLike = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)(^|[\s,;=])(~\w*|\.|[A-Za-z]:)[/\\]|^~$|(^|[\s,;=]|:|(?i:file|sqlite3?|unix):/*)/+([A-Za-z]?[a-z0-9_.-]+/|[a-z.]*$)|(^|[/\\])\.\.([/\\]|$)`)
	})
	webAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\b[a-z][a-z0-9+]*://[^/\s]\S*`) })
)

// valueUse is where a value lands among a plugin's local servers.
type valueUse struct {
	process bool
	// steers is set where it decides what runs.
	steers bool
	// keyArgument is an argument that the command line names as a credential; freeArgument is any other.
	keyArgument, freeArgument bool
}

func useOf(m *plugin.Manifest, value plugin.Part) (use valueUse) {
	for i := range m.Servers {
		server := &m.Servers[i]
		use.steers = use.steers || slices.Contains(server.Command, value) || slices.Contains(server.Dir, value)
		for name, template := range server.Env {
			if slices.Contains(template, value) {
				use.process, use.steers = true, use.steers || plugin.SteersLauncher(name)
			}
		}
		var line string
		for _, arg := range server.Args {
			for _, word := range arg.Words() {
				line += " "
				for _, part := range word {
					if part == value {
						named := namesKey().MatchString(line)
						use.process, use.keyArgument, use.freeArgument = true, use.keyArgument || named, use.freeArgument || !named
					}
					line += plugin.Template{part}.String()
				}
			}
		}
	}
	return use
}

func inputUse(m *plugin.Manifest, c *plugin.Credential) valueUse {
	return useOf(m, plugin.Part{From: plugin.FromCredential, Text: c.Key})
}

// isClosed reports whether whoever declared the input has listed, in effect, all that it can be.
func isClosed(input *plugin.Input) bool {
	return len(input.Options) > 0 || input.Type == plugin.InputNumber || input.Type == plugin.InputBoolean
}

// onlyAdminGives reports whether an input grants files, or could choose what the server runs or opens.
func onlyAdminGives(m *plugin.Manifest, c *plugin.Credential) bool {
	use := inputUse(m, c)
	return c.Input.IsPath() || use.steers || use.freeArgument && !isClosed(c.Input)
}

// checkMembersInput refuses a value that only an administrator may give.
func checkMembersInput(m *plugin.Manifest, c *plugin.Credential, value string) error {
	if c.Input == nil || isClosed(c.Input) {
		return nil
	}
	return inputUse(m, c).check(c.Label, value)
}

func (use valueUse) check(label, value string) error {
	switch {
	case use.steers || use.freeArgument:
		return plugin.Errorf(plugin.CodePermissionDenied, "%s decides what runs on the server, so only an administrator can set it.", label)
	case use.process && pathLike().MatchString(webAddress().ReplaceAllString(value, "url")), strings.Trim(value, ".") == "":
		return plugin.Errorf(plugin.CodePermissionDenied, "%s looks like a path on the server, which only an administrator can name.", label)
	case use.keyArgument && !oneWord().MatchString(value):
		return plugin.Errorf(plugin.CodePermissionDenied,
			"%s goes on a command line, so only an administrator can give one with spaces, a leading dash or special characters.", label)
	}
	return nil
}
