package call

import (
	"plughost/domain/manual"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// ManualPage is the answer of ghost_manual: the index, or one page.
type ManualPage struct {
	OK      bool              `json:"ok"`
	Manual  []plugin.Document `json:"manual"`
	Content string            `json:"content"`
}

// Manual reads a page of a plugin's manual or, for a nil path, the index. It needs no setup and starts nothing.
func (g *Gate) Manual(caller permission.Caller, pluginID string, path *string) (*ManualPage, error) {
	p, err := g.discover(caller, pluginID)
	if err != nil {
		return nil, err
	}
	if path == nil {
		return &ManualPage{OK: true, Manual: p.Manifest.Manuals}, nil
	}
	content, err := manual.Read(p.Files, p.Manifest.Manuals, *path)
	if err != nil {
		return nil, err
	}
	return &ManualPage{OK: true, Content: content}, nil
}
