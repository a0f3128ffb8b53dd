package files

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// maxLinkHops is Linux's limit on a chain of links.
const maxLinkHops = 40

// steersByLink reports whether configuration is a link to the target or to one of its ancestors.
// It looks in every folder above the target, and in and above the folder that the write comes from.
func steersByLink(target, from string) bool {
	folders := slices.Concat(lineage(filepath.Dir(target)), lineage(RealPath(from)))
	slices.Sort(folders)
	for _, folder := range slices.Compact(folders) {
		for _, link := range steeringLinks(folder) {
			if Within(strings.ToLower(destination(link)), strings.ToLower(target)) {
				return true
			}
		}
	}
	return false
}

// lineage returns an absolute folder and those above it.
func lineage(folder string) (folders []string) {
	for ; filepath.IsAbs(folder) && !slices.Contains(folders, folder); folder = filepath.Dir(folder) {
		folders = append(folders, folder)
	}
	return folders
}

// steeringLinks returns the links that have a steering name in the folder, or lie directly in a folder that has one.
func steeringLinks(folder string) (links []string) {
	for _, name := range steeringNames {
		path := filepath.Join(folder, name)
		info, err := os.Lstat(path)
		if err != nil {
			continue
		}
		if info.Mode()&fs.ModeSymlink != 0 {
			links = append(links, path)
		}
		entries, _ := os.ReadDir(path)
		for _, entry := range entries {
			if entry.Type()&fs.ModeSymlink != 0 {
				links = append(links, filepath.Join(path, entry.Name()))
			}
		}
	}
	return links
}

// destination returns where a link leads, also if nothing is there yet.
func destination(path string) string {
	for range maxLinkHops {
		path = resolveExisting(path)
		next, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(next) {
			next = filepath.Join(filepath.Dir(path), next)
		}
		path = next
	}
	return path
}
