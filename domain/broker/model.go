package broker

import (
	"context"
	"errors"
	"slices"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/models"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// modelRequest has the fields of every kind. A tier is ignored: a provider has one model of a kind.
type modelRequest struct {
	Model       string         `json:"model"`
	Prompt      string         `json:"prompt"`
	AspectRatio string         `json:"aspectRatio"`
	Hashes      []string       `json:"hashes"`
	ExpectJSON  bool           `json:"expectJson"`
	MaxTokens   int            `json:"maxTokens"`
	Texts       []string       `json:"texts"`
	Documents   jsontext.Value `json:"documents"`
	Dimensions  int            `json:"dimensions"`

	capability string
	from       models.Requester
}

var modelRequests = map[string]struct {
	capability string
	kind       plugin.ModelKind
	serve      func(*host, context.Context, models.Model, *modelRequest) (any, error)
}{
	"gen_image":    {models.ImageGenerate, plugin.ModelImage, (*host).drawImage},
	"edit_image":   {models.ImageEdit, plugin.ModelImage, (*host).drawImage},
	"oneshot_text": {models.TextOneshot, plugin.ModelText, (*host).completeText},
	"embed_text":   {models.EmbedText, plugin.ModelEmbedding, (*host).embedText},
}

// modelCodes are the names under which plugins know two of the host's codes in a model request.
var modelCodes = map[plugin.Code]plugin.Code{plugin.CodeInvalidRequest: "INVALID_PARAMS", plugin.CodeNotAvailable: "NO_CANDIDATE"}

func (h *host) model(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	reply, err := h.serveModel(ctx, params, audit)
	if coded, ok := errors.AsType[*plugin.Error](err); ok && modelCodes[coded.Code] != "" {
		return nil, &plugin.Error{Code: modelCodes[coded.Code], Message: coded.Message}
	}
	return reply, err
}

func (h *host) serveModel(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	// The kind alone first: one that is not served may give the other fields any type.
	head, err := decode[struct {
		Kind string `json:"kind"`
	}](params)
	if err != nil {
		return nil, err
	}
	served, known := modelRequests[head.Kind]
	if !known {
		return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not provide the model request %q.", setup.Clip(head.Kind))
	}
	if err := h.requireModel(served.capability); err != nil {
		return nil, err
	}
	request, err := decode[modelRequest](params)
	if err != nil {
		return nil, err
	}
	m, err := h.Models.Choose(h.scope.User, served.kind, "", request.Model)
	if err != nil {
		return nil, err
	}
	audit.Target = m.String()
	request.capability, request.from = served.capability, models.Requester{User: h.scope.User, Plugin: h.scope.Plugin}
	return served.serve(h, ctx, m, &request)
}

func (h *host) requireModel(capability string) error {
	if !slices.Contains(h.scope.Plugin.Manifest.Models, capability) {
		return plugin.Errorf(plugin.CodePermissionDenied, "The plugin's manifest does not declare %s.", capability)
	}
	return h.stillHolds(plugin.PermissionModels)
}

var imageSizes = map[string]string{"": "", "1:1": "1024x1024", "3:2": "1536x1024", "2:3": "1024x1536"}

func (h *host) drawImage(ctx context.Context, m models.Model, r *modelRequest) (any, error) {
	size, known := imageSizes[r.AspectRatio]
	if !known {
		return nil, invalid("aspectRatio must be 1:1, 3:2 or 2:3.")
	}
	request := models.ImageRequest{Prompt: r.Prompt, Size: size, Sources: r.Hashes}
	if err := request.Check(r.capability); err != nil {
		return nil, err
	}
	image, err := h.Models.Draw(ctx, r.from, m, request)
	reply := map[string]any{"url": image.URL(), "hash": image.Hash, "ext": image.Ext, "model": m.Name, "modelLabel": m.Name}
	if image.Width > 0 {
		reply["width"], reply["height"] = image.Width, image.Height
	}
	return reply, err
}

func (h *host) completeText(ctx context.Context, m models.Model, r *modelRequest) (any, error) {
	text, err := h.Models.Complete(ctx, r.from, m, models.Prompt{Text: r.Prompt, WantsJSON: r.ExpectJSON, MaxTokens: r.MaxTokens})
	return map[string]any{"text": text, "model": m.String()}, err
}

func (h *host) embedText(ctx context.Context, m models.Model, r *modelRequest) (any, error) {
	if r.Documents != nil {
		return nil, plugin.Errorf(plugin.CodeUnsupported, "This host does not embed documents as a whole. Send their chunks as texts.")
	}
	answer, err := h.Models.Embed(ctx, r.from, m, r.Texts, r.Dimensions)
	if err != nil {
		return nil, err
	}
	reply := map[string]any{"embeddings": answer.Vectors, "dim": len(answer.Vectors[0]), "model": m.Name, "modelLabel": m.Name}
	if answer.ServedBy != "" && answer.ServedBy != m.Name {
		reply["upstreamModel"] = answer.ServedBy
	}
	return reply, nil
}

func (h *host) modelPreference(_ context.Context, params jsontext.Value, _ *plugin.AuditEntry) (any, error) {
	request, err := decode[struct {
		Capability string `json:"capability"`
	}](params)
	if err != nil {
		return nil, err
	}
	if err := models.CheckMediaCapability(request.Capability); err != nil {
		return nil, err
	}
	if err := h.requireModel(request.Capability); err != nil {
		return nil, err
	}
	m, err := h.Models.Choose(h.scope.User, plugin.ModelImage, "", "")
	return map[string]any{"capability": request.Capability, "modelId": m.Name, "providerId": m.Provider.ID}, err
}
