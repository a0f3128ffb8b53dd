package server

import (
	"net"
	"net/netip"
	"net/url"
	"strings"

	"plughost/domain/plugin"
	"plughost/handlers/rest"
	"plughost/server/clientapp"
	"plughost/server/clientfile"
	"plughost/server/datadir"
)

// reach implements rest.Reach.
type reach struct {
	dir    datadir.Dir
	public *url.URL
	// everywhere is set if the host listens on all interfaces, and no public URL says which to use.
	everywhere bool
}

func (h *Host) reach() reach {
	name, _, _ := net.SplitHostPort(h.config.Addr)
	everywhere := h.config.PublicURL == "" && (name == "" || net.ParseIP(name).IsUnspecified())
	return reach{dir: h.services.dir, public: h.services.edge.PublicURL, everywhere: everywhere}
}

// ClientSetups gives what `plughost connect --print` does.
func (r reach) ClientSetups() (setups []rest.ClientSetup, err error) {
	machine, err := clientapp.ThisMachine(string(r.dir))
	if err != nil {
		return nil, plugin.Errorf(plugin.CodeNotAvailable, "The host cannot tell where clients keep their files: %v.", err)
	}
	self, err := clientapp.LastingPath()
	if err != nil {
		return nil, err
	}
	for _, app := range clientapp.All(machine) {
		file := clientfile.New(app.File)
		if err := file.Set(app.Keys(), app.Entry(self, clientapp.BridgeArgs(app.Name, app.Endpoint(), machine.DataDir))); err != nil {
			return nil, err
		}
		setups = append(setups, rest.ClientSetup{Name: app.Name, Title: app.Title, File: app.File, ServersKey: app.ServersKey, Entry: file.String()})
	}
	return setups, nil
}

// DeviceURLs looks at the interfaces each time, since a laptop moves between networks.
func (r reach) DeviceURLs() []string { return r.deviceURLs(runningAddresses) }

func (r reach) deviceURLs(addresses func() []netip.Addr) (urls []string) {
	if !r.everywhere {
		if name := r.public.Hostname(); plugin.IsLoopback(name) || strings.HasSuffix(name, ".localhost") {
			return nil
		}
		return []string{r.public.String()}
	}
	for _, address := range addresses() {
		// An interface has several IPv6 addresses, most of which last a day.
		if address.Is4() && address.IsGlobalUnicast() {
			urls = append(urls, r.public.Scheme+"://"+strings.TrimSuffix(address.String()+":"+r.public.Port(), ":"))
		}
	}
	return urls
}

// runningAddresses is in the system's order, which has network cards before bridges and tunnels.
// Where the system will not tell, there is none to offer.
func runningAddresses() (all []netip.Addr) {
	interfaces, _ := net.Interfaces()
	for _, candidate := range interfaces {
		if candidate.Flags&net.FlagRunning == 0 {
			continue
		}
		addresses, _ := candidate.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				all = append(all, prefix.Addr())
			}
		}
	}
	return all
}
