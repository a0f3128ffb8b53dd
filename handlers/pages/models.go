package pages

import (
	"slices"

	"plughost/domain/models"
	"plughost/domain/plugin"
)

func (e *Endpoints) routeModels() { e.handle("GET", "/media-models", e.mediaModels) }

func (e *Endpoints) mediaModels(r request) (any, error) {
	declared := r.scope.Plugin.Manifest.Models
	switch r.URL.Query().Get("type") {
	case "image":
	case "video":
		return nil, plugin.Errorf(plugin.CodeNotAvailable, "This host has no video models.")
	default:
		return nil, plugin.Errorf(plugin.CodeInvalidRequest, "type must be image or video.")
	}
	if !slices.Contains(declared, models.ImageGenerate) && !slices.Contains(declared, models.ImageEdit) {
		return nil, plugin.Errorf(plugin.CodePermissionDenied, "The plugin's manifest declares no image capability.")
	}
	preferred, err := e.Models.Choose(r.scope.User, plugin.ModelImage, "", "")
	if err != nil {
		return nil, err
	}
	// The API does not say which models can edit, so each is offered for it, and the provider has the last word.
	modalities := map[string][]string{"input": {"text", "image"}, "output": {"image"}}
	var listed []map[string]any
	for _, m := range e.Models.Catalogue(r.scope.User, plugin.ModelImage) {
		listed = append(listed, map[string]any{"id": m.Name, "name": m.Name, "providerId": m.Provider.ID, "modalities": modalities})
	}
	return map[string]any{"ok": true, "type": "image", "models": listed, "defaultModelId": preferred.Name, "defaultProviderId": preferred.Provider.ID}, nil
}
