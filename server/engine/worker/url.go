package worker

import (
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/nlnwa/whatwg-url/url"

	"plughost/server/engine/vm"
)

var urlSetters = map[string]func(*url.Url, string){
	"protocol": (*url.Url).SetProtocol,
	"username": (*url.Url).SetUsername,
	"password": (*url.Url).SetPassword,
	"host":     (*url.Url).SetHost,
	"hostname": (*url.Url).SetHostname,
	"port":     (*url.Url).SetPort,
	"pathname": (*url.Url).SetPathname,
	"search":   (*url.Url).SetSearch,
	"hash":     (*url.Url).SetHash,
}

// parseURL returns the parts of a URL, or undefined if it is invalid. An empty base is none.
func (w *worker) parseURL(args []vm.Value) (vm.Value, error) {
	parsed, err := url.ParseRef(w.vm.String(args[1]), w.vm.String(args[0]))
	if err != nil {
		return vm.Undefined, nil
	}
	return w.urlParts(parsed)
}

func (w *worker) changeURL(args []vm.Value) (vm.Value, error) {
	parsed, err := url.Parse(w.vm.String(args[0]))
	if err != nil {
		return vm.Undefined, err
	}
	urlSetters[w.vm.String(args[1])](parsed, w.vm.String(args[2]))
	return w.urlParts(parsed)
}

func (w *worker) urlParts(u *url.Url) (vm.Value, error) {
	origin := "null"
	if u.IsSpecialScheme() && u.Scheme() != "file" {
		origin = u.Protocol() + "//" + u.Host()
	}
	parts, err := json.Marshal(map[string]string{
		"href":     u.Href(false),
		"origin":   origin,
		"protocol": u.Protocol(),
		"username": u.Username(),
		"password": u.Password(),
		"host":     u.Host(),
		"hostname": u.Hostname(),
		"port":     u.Port(),
		"pathname": u.Pathname(),
		"search":   u.Search(),
		"hash":     u.Hash(),
	}, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return vm.Undefined, err
	}
	return w.vm.ParseJSON(parts)
}
