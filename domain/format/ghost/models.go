package ghost

import (
	"slices"

	"plughost/domain/format/jsondoc"
	"plughost/domain/plugin"
)

const maxModelNameChars = 128

// modelKind returns the kind of model that serves a capability, or "" if this host serves it with none.
func modelKind(capability string) plugin.ModelKind {
	switch capability {
	case "image.generate", "image.edit":
		return plugin.ModelImage
	case "text.oneshot":
		return plugin.ModelText
	case "embed.text":
		return plugin.ModelEmbedding
	default:
		return ""
	}
}

func (r *reader) readModels() {
	block := r.detail("cindy")
	if !block.IsObject() {
		return
	}
	if len(block.Fields()) == 0 {
		block.Failf(`must declare a capability, such as "text": ["oneshot"]`)
	}
	preferred := block.Get("oneshotModel")
	preferred.Text(maxModelNameChars)
	needs(preferred, block.Get("text"))
	for _, category := range block.FieldsExcept("oneshotModel") {
		r.readModelCategory(category)
	}
	if len(r.m.Models) > 0 {
		r.grant(plugin.PermissionModels)
	}
}

func (r *reader) readModelCategory(category *jsondoc.Value) {
	if !slices.Contains([]string{"image", "video", "media", "text", "embed", "search"}, category.Name()) {
		r.unavailable(category.Path(), unknownCapability)
		return
	}
	for _, action := range distinct(category.List(1, maxNames), capabilityGrammar) {
		if capability := category.Name() + "." + action; modelKind(capability) != "" {
			r.m.Models = append(r.m.Models, capability)
		} else {
			r.unavailable("cindy."+capability, "This host serves only text, image and embedding models.")
		}
	}
}

// requireModelProvider adds the host's own group, if the plugin uses a model that a provider can serve.
func (r *reader) requireModelProvider(locale string) {
	if len(r.m.Models) == 0 {
		return
	}
	item := plugin.Requirement{Ref: "client_config:model-provider", Kind: plugin.RequireClientConfig, Label: modelProviderLabel(locale)}
	for _, capability := range r.m.Models {
		if kind := modelKind(capability); !slices.Contains(item.Models, kind) {
			item.Models = append(item.Models, kind)
		}
	}
	r.m.Requirements = append(r.m.Requirements, plugin.Group{ID: "host:" + item.Ref, AnyOf: []plugin.Requirement{item}})
}

func modelProviderLabel(locale string) string {
	switch locale {
	case "zh-CN":
		return "模型服务商"
	case "ja":
		return "モデルプロバイダー"
	case "ko":
		return "모델 제공업체"
	default:
		return "Model provider"
	}
}
