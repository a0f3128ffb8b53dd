package plugin

import "net/netip"

// IsLoopback reports whether a host's name or address, without brackets, can only mean this machine.
func IsLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || (err == nil && address.IsLoopback() && address.Zone() == "")
}
