package ghost

import (
	"math"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

// Sizes that fit the desktop's window, in pixels or as a share of it.
const (
	minSettingsHeight, maxSettingsHeight = 160, 800
	minPanelWidth, maxPanelWidth         = 120, 1200
	minPanelFraction, maxPanelFraction   = 0.05, 0.8
)

const maxPreviewHosts = 4

func (r *reader) readPages() {
	page, height := r.root.Get("settingsHtml"), r.root.Get("settingsHeight")
	needs(height, page)
	if page.Present() {
		r.m.SettingsPage = &plugin.Page{
			Path:   r.file(page),
			Height: int(math.Round(height.Number(minSettingsHeight, maxSettingsHeight))),
		}
	}
	if panel := r.root.Get("panel"); panel.IsObject() {
		r.readPanel(panel)
	}
	if card := r.root.Get("card"); card.IsObject() || r.slots["card"] != nil {
		r.only(card, "externalLinks")
		r.grant(plugin.PermissionCards)
		if card.Get("externalLinks").Bool(false) {
			r.grant(plugin.PermissionCardLinks)
		}
	}
	if preview := r.root.Get("preview"); preview.IsObject() {
		r.only(preview, "hosts")
		r.grant(plugin.PermissionPreview)
		r.m.PreviewHosts = readHosts(preview.Get("hosts").Required().List(1, maxPreviewHosts), "localhost", "127.0.0.1", "[::1]")
	}
}

func (r *reader) readPanel(panel *jsondoc.Value) {
	r.only(panel, "html", "title", "position", "minWidth", "defaultFraction", "systemButtons")
	r.grant(plugin.PermissionPanel)
	r.m.Panel = &plugin.Page{Path: r.file(panel.Get("html").Required()), Title: panel.Get("title").Text(maxLabelChars)}

	width, fraction, buttons := panel.Get("minWidth"), panel.Get("defaultFraction"), panel.Get("systemButtons")
	if panel.Get("position").OneOf("left", "right", "tab") == "tab" {
		for _, docked := range []*jsondoc.Value{width, fraction, buttons} {
			refuse(docked, `when the position is "tab"`)
		}
		return
	}
	width.Number(minPanelWidth, maxPanelWidth)
	fraction.Number(minPanelFraction, maxPanelFraction)
	for _, button := range buttons.Fields() {
		button.Bool(true)
	}
}

// needSettingsPage records that the desktop application could not set up the declaration without that page.
func (r *reader) needSettingsPage(declaration *jsondoc.Value) {
	if r.m.SettingsPage == nil {
		r.root.Get("settingsHtml").Failf("is required, because the user must set up %s", declaration.Path())
		r.m.SettingsPage = &plugin.Page{} // one problem is enough
	}
}
