package consent

import (
	"context"
	"io"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	lru "github.com/hashicorp/golang-lru/v2"
	"golang.org/x/time/rate"

	"plughost/domain/broker"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

const (
	maxDocument  = 16 << 10
	fetchTimeout = 5 * time.Second
	// A document is kept for as long as its server says, within these bounds.
	usualKeep   = 5 * time.Minute
	longestKeep = time.Hour
	// maxKept bounds the documents, and the users whose fetches are counted.
	maxKept = 256
	// One user can cause fetchBurst fetches at once, and then one in each fetchGap.
	fetchBurst = 20
	fetchGap   = 3 * time.Second
)

// Directory finds a client by its id. It works only for a signed-in person, so no stranger can make the host fetch anything.
type Directory struct {
	transport broker.Transport
	kept      *lru.Cache[string, keptClient]
	fetches   *lru.Cache[plugin.UserID, *rate.Limiter]
}

type keptClient struct {
	*Client
	until time.Time
}

// NewDirectory returns a Directory that fetches metadata documents through the transport.
func NewDirectory(transport broker.Transport, changes *event.Changes) *Directory {
	d := &Directory{transport: transport}
	// New refuses only a size below one.
	d.kept, _ = lru.New[string, keptClient](maxKept)
	d.fetches, _ = lru.New[plugin.UserID, *rate.Limiter](maxKept)
	changes.Subscribe(func(change event.Change) {
		if change.Reason == event.MemberRemoved {
			d.fetches.Remove(change.User)
		}
	})
	return d
}

// Find returns the client that asks the user for access.
func (d *Directory) Find(ctx context.Context, user plugin.UserID, id string) (*Client, error) {
	if !strings.HasPrefix(id, "https://") {
		return registered(id)
	}
	if kept, found := d.kept.Get(id); found && time.Now().Before(kept.until) {
		return kept.Client, nil
	}
	address, err := documentURL(id)
	if err != nil {
		return nil, err
	}
	if !d.allowFetch(user) {
		return nil, plugin.Errorf(plugin.CodeRateLimited, "Too many clients' metadata documents were fetched for you. Try again in a minute.")
	}
	body, keep, err := d.fetch(ctx, address)
	if err != nil {
		return nil, err
	}
	client, err := readDocument(id, address, body)
	if err == nil {
		d.kept.Add(id, keptClient{client, time.Now().Add(keep)})
	}
	return client, err
}

func (d *Directory) allowFetch(user plugin.UserID) bool {
	fresh := rate.NewLimiter(rate.Every(fetchGap), fetchBurst)
	if known, found, _ := d.fetches.PeekOrAdd(user, fresh); found {
		return known.Allow()
	}
	return fresh.Allow()
}

func documentURL(id string) (*url.URL, error) {
	u, err := url.Parse(id)
	if err != nil || len(id) > maxClientID || !isPlain(id) || !isPlain(u.Host) || u.Hostname() == "" || len(u.Path) < 2 || u.User != nil || strings.Contains(id, "#") ||
		slices.ContainsFunc(strings.Split(u.Path, "/"), func(segment string) bool { return segment == "." || segment == ".." }) {
		return nil, plugin.Errorf(plugin.CodeInvalidRequest,
			"A client_id that is a URL must be in ASCII and have a path, and no user name, fragment or dot segment.")
	}
	return u, nil
}

func errDocument(address *url.URL, fault string) error {
	return plugin.Errorf(plugin.CodeInvalidRequest, "The client's metadata document at %.200s %s.", address.Host, fault)
}

func (d *Directory) fetch(ctx context.Context, address *url.URL) (body []byte, keep time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, fetchTimeout)
	defer cancel()
	response, err := d.transport.Send(ctx, broker.Request{Method: "GET", URL: address, Header: map[string]string{"accept": "application/json"}})
	if err != nil {
		return nil, 0, err
	}
	defer response.Body.Close()
	if response.Status != 200 {
		return nil, 0, errDocument(address, "is missing: the answer was HTTP "+strconv.Itoa(response.Status))
	}
	body, err = io.ReadAll(io.LimitReader(response.Body, maxDocument+1))
	switch {
	case err != nil:
		return nil, 0, errDocument(address, "did not arrive whole within 5 s")
	case len(body) > maxDocument:
		return nil, 0, errDocument(address, "is larger than 16 KiB")
	}
	return body, keepFor(response.Header["cache-control"]), nil
}

func keepFor(cacheControl string) time.Duration {
	keep := usualKeep
	for directive := range strings.SplitSeq(strings.ToLower(cacheControl), ",") {
		switch name, value, _ := strings.Cut(strings.TrimSpace(directive), "="); name {
		case "no-store", "no-cache":
			return 0
		case "max-age":
			seconds, _ := strconv.ParseInt(value, 10, 32)
			keep = min(time.Duration(seconds)*time.Second, longestKeep)
		}
	}
	return keep
}

func readDocument(id string, address *url.URL, body []byte) (*Client, error) {
	var document struct {
		ID           string   `json:"client_id"`
		Name         string   `json:"client_name"`
		RedirectURIs []string `json:"redirect_uris"`
		Secret       string   `json:"client_secret"`
		Method       string   `json:"token_endpoint_auth_method"`
		// Methods is what the client can use besides the Method that it prefers.
		Methods []string `json:"token_endpoint_auth_methods_supported"`
	}
	switch err := json.Unmarshal(body, &document); {
	case err != nil:
		return nil, errDocument(address, "is not a JSON object with fields of the right types")
	case document.ID != id:
		return nil, errDocument(address, "has a client_id other than its own URL")
	case document.Name == "" || len(document.RedirectURIs) == 0:
		return nil, errDocument(address, "lacks client_name or redirect_uris")
	case document.Secret != "" || (document.Method != "" && document.Method != "none" && !slices.Contains(document.Methods, "none")):
		return nil, errDocument(address, `asks for client authentication, and this host has only the method "none"`)
	}
	return &Client{ID: id, Name: plainName(document.Name), RedirectURIs: document.RedirectURIs, Host: strings.ToLower(address.Host)}, nil
}
