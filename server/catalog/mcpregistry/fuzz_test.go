package mcpregistry

import (
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"plughost/domain/format"
)

func FuzzAnEntryThatIsOfferedInstalls(f *testing.F) {
	for _, ways := range []string{
		`"packages":[{"registryType":"npm","identifier":"thing","version":"1.0.0","transport":{"type":"stdio"},"environmentVariables":[{"name":"KEY","isRequired":true,"isSecret":true}],
			"packageArguments":[{"type":"named","name":"--to","value":"{a}","variables":{"a":{"default":"b"}}}]}]`,
		`"packages":[{"registryType":"oci","identifier":"docker.io/a/b:1","transport":{"type":"stdio"}},{"registryType":"pypi","identifier":"-x","version":"1"}]`,
		`"remotes":[{"type":"streamable-http","url":"https://a.example/{t}/mcp","variables":{"t":{"isRequired":true}},"headers":[{"name":"Authorization","value":"Bearer {k}"}]}]`,
		`"packages":[{"registryType":"mcpb","identifier":"https://a.example/a.mcpb","fileSha256":"` + strings.Repeat("a", 64) + `","transport":{"type":"stdio"}}]`,
	} {
		f.Add([]byte(`{"server":{"name":"com.example/a","version":"1.0.0","title":"A\u001b","websiteUrl":"https://a.example",` + ways + `}}`))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		found, err := decodeRecord(text)
		if err != nil {
			return
		}
		entry := found.Server.entry()
		if _, err := json.Marshal([]any{entry, found.version()}); err != nil {
			t.Fatalf("it cannot be cached: %v", err)
		}
		chosen, err := choose(&found.Server)
		if err != nil || chosen.pkg == nil {
			return
		}
		if m, _, err := format.Check(chosen.pkg, "en"); err != nil || m.ID != entry.PluginID {
			t.Fatalf("it is offered as %s, and gives %+v, %v", entry.PluginID, m, err)
		}
	})
}
