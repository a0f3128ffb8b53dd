package files

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// OffLimits returns the real paths, whether or not they exist, that native code is never given.
func (m Machine) OffLimits() []string {
	places := slices.Concat([]string{m.DataDir}, m.HostFiles, systemPlaces)
	home := RealPath(m.Home)
	for _, name := range credentialPlaces {
		if home != "" {
			places = append(places, filepath.Join(home, name))
		}
		if setting, ok := strings.CutPrefix(name, ".config/"); ok && m.ConfigDir != "" {
			places = append(places, filepath.Join(m.ConfigDir, setting))
		}
	}
	for i, path := range places {
		places[i] = RealPath(path)
	}
	return places
}

// CheckWhole says why native code may not have everything at and below a real path. The kernel opens
// a folder whole, so unlike a root it may not even hold a protected place.
func (m Machine) CheckWhole(path string) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	g, found := m.guard(), place{path: path, info: info}
	if g.forbids(found) {
		return errProtected
	}
	if g.holdsHome(found) {
		return refusal("It is the home directory or a folder above it. Choose the folders in it that the plugin needs.")
	}
	for _, protected := range m.OffLimits() {
		if Within(protected, path) {
			return errProtected
		}
		if Within(path, protected) {
			return refusal("It holds %s, which no plugin may reach. Choose a folder beside that.", protected)
		}
	}
	return nil
}
