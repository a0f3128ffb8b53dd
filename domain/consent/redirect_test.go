package consent

import (
	"flag"
	"os"
	"strings"
	"testing"

	"plughost/domain/plugin"

	whatwg "github.com/nlnwa/whatwg-url/url"
	"pgregory.net/rapid"
)

func TestMain(m *testing.M) {
	// The properties try the same cases on every run, unless -rapid.seed says otherwise.
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// uriParts holds, for each part of a URI, two sound forms and then doubtful ones.
var uriParts = [][]string{
	{"http://", "https://", "HTTP://", "https:", "https:///", "http:/\\", "cursor://", "com.example:/", "javascript://", "DATA:", " https://", ""},
	{"", "", "user@", "127.0.0.1@", "a.example\\@", "a.example#@", "a.example?@"},
	{"127.0.0.1", "a.example", "localhost", "[::1]", "127.0.0.2", "A.example", "127.0.0.1.b.example", "localhost.b.example", "%61.example", "а.example", "a\t.example", "2130706433", ""},
	{"", ":8080", ":9", ":", ":x"},
	{"/cb", "/", "", "/cb/", "/CB", "/%63b", "/x/../cb", "//b.example/cb", "/127.0.0.1:9"},
	{"", "?a=1", "?", "?a=2", "#", "#x"},
}

const portPart = 3

func TestARedirectMatchesOnlyItselfAndLeadsWhereItIsShown(t *testing.T) {
	outcomes := map[bool]int{}
	rapid.Check(t, func(t *rapid.T) {
		own := make([]string, len(uriParts))
		for i, forms := range uriParts {
			own[i] = rapid.OneOf(rapid.SampledFrom(forms[:2]), rapid.SampledFrom(forms[:2]), rapid.SampledFrom(forms)).Draw(t, "part")
		}
		registeredURI := strings.Join(own, "")
		client, err := Register("n", []string{registeredURI})
		if err != nil {
			return
		}
		if client, err = registered(client.ID); err != nil {
			t.Fatal(err)
		}
		for changed, forms := range uriParts {
			for _, form := range forms {
				uri := strings.Join(own[:changed], "") + form + strings.Join(own[changed+1:], "")
				redirect, err := client.Redirect(uri)
				outcomes[err == nil]++
				browsers, unreadable := whatwg.Parse(uri)
				loopback := unreadable == nil && browsers.IsSpecialScheme() && plugin.IsLoopback(strings.Trim(browsers.Hostname(), "[]"))
				otherPort := loopback && changed == portPart
				if want := uri == registeredURI || otherPort; want != (err == nil) {
					t.Fatalf("%q against %q: %v", uri, registeredURI, err)
				}
				if err != nil || unreadable != nil {
					continue
				}
				reached := map[Receiver]string{App: browsers.Scheme(), Site: browsers.Host(), Loopback: strings.Trim(browsers.Hostname(), "[]")}
				if reached[redirect.Receiver] != redirect.Place || (redirect.Receiver == Loopback) != loopback ||
					(redirect.Receiver == App) == browsers.IsSpecialScheme() || (browsers.Scheme() == "http" && !loopback) {
					t.Fatalf("%q is shown as %+v, and a browser goes to %s", uri, redirect, browsers)
				}
			}
		}
	})
	if outcomes[true] == 0 || outcomes[false] == 0 {
		t.Fatalf("the cases were one-sided: %v", outcomes)
	}
}
