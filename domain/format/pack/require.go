package pack

import (
	"fmt"
	"strings"
)

// IsLink completes a sentence about one of Links.
const IsLink = "is a link or a special file; a package holds only regular files"

// Under reports whether the path is dir or lies below it, where case is ignored.
func Under(path, dir string) bool {
	return strings.HasPrefix(strings.ToLower(path)+"/", strings.ToLower(dir)+"/")
}

// Require says why the package has no such file, in words that follow the name of the field that asks for it.
func (p *Package) Require(path string) error {
	if p.find(path) != nil {
		return nil
	}
	if _, isFolder := p.folders[path]; isFolder {
		return fmt.Errorf("needs the file %s, which is a folder", path)
	}
	for _, link := range p.links {
		if Under(path, link) {
			return fmt.Errorf("needs the file %s, but %s %s", path, link, IsLink)
		}
	}
	for _, m := range p.files {
		if strings.EqualFold(m.Path, path) {
			return fmt.Errorf("needs the file %s, but the package spells it %s", path, m.Path)
		}
	}
	for _, skipped := range p.skipped {
		if Under(path, skipped) {
			return fmt.Errorf("needs the file %s, but %s is left out when a folder is packed", path, skipped)
		}
	}
	return fmt.Errorf("needs the file %s, which is not in the package", path)
}
