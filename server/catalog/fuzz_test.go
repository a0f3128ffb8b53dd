package catalog

import (
	"net/url"
	"strings"
	"testing"

	"github.com/go-json-experiment/json"

	"plughost/domain/plugin"
)

func FuzzACatalogueOnTheWebLeadsOnlyToTheWeb(f *testing.F) {
	version := `{"version":"1.0.0","shasum":"` + strings.Repeat("a", 64) + `","publishedAt":"2026-01-02T03:04:05Z","permissions":["a"],"url":`
	for _, seed := range []string{
		`{"schemaVersion":2,"artifactBaseUrl":"files","plugins":[{"id":"a.b","name":"A","i18n":{"ja":{"name":"あ"}},"homepage":"https://a.example","versions":[` + version + `"a.zip"}]}]}`,
		`{"plugins":[{"id":"a","name":"\ud83d","versions":[` + version + `"file:///a.zip"}]},{"id":"a"},null]}`, `{"artifactBaseUrl":"file:///","plugins":[]}`, `[]`,
	} {
		f.Add([]byte(seed))
	}
	base := &url.URL{Scheme: "https", Host: "market.example.com", Path: "/catalog.json"}
	f.Fuzz(func(t *testing.T, text []byte) {
		catalogue, err := parseListing(text, base, "")
		if err != nil {
			if plugin.CodeOf(err) == plugin.CodeInternal {
				t.Fatal(err)
			}
			return
		}
		if _, err := json.Marshal(catalogue); err != nil {
			t.Fatalf("it cannot be cached: %v", err)
		}
		seen := map[string]bool{}
		for _, entry := range catalogue.Entries {
			if entry.ID == "" || seen[entry.ID] {
				t.Fatalf("it lists the id %q", entry.ID)
			}
			seen[entry.ID] = true
			for _, version := range entry.Versions {
				var locator packageLocator
				if version.Unsupported == "" && (readLocator(&version, &locator) != nil || !strings.HasPrefix(locator.URL, "http") || !isSHA256(locator.Shasum)) {
					t.Fatalf("it leads to %s", version.Locator)
				}
			}
		}
	})
}
