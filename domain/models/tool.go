package models

import (
	"context"
	"errors"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/cluster"
	"plughost/domain/media"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// ToolInput is what the media tool takes, on every transport.
type ToolInput struct {
	Action       string         `json:"action"`
	Capability   string         `json:"capability"`
	ModelID      string         `json:"model_id"`
	ProviderID   string         `json:"provider_id"`
	InvocationID string         `json:"invocation_id"`
	Body         jsontext.Value `json:"body"`
}

// ToolResult is what the media tool answers.
type ToolResult struct {
	OK           bool           `json:"ok"`
	Models       []ListedModel  `json:"models,omitzero"`
	Status       string         `json:"status,omitzero"`
	InvocationID string         `json:"invocation_id,omitzero"`
	Capability   string         `json:"capability,omitzero"`
	ProviderID   string         `json:"provider_id,omitzero"`
	ModelID      string         `json:"model_id,omitzero"`
	InputSchema  jsontext.Value `json:"input_schema,omitzero"`
	ImageURLs    []string       `json:"xdt_image_urls,omitzero"`
	Guidance     string         `json:"guidance"`
	// Image is set once the status is complete.
	Image *Image `json:"-"`
}

// ListedModel is a model as an agent sees it.
type ListedModel struct {
	ID           string   `json:"id"`
	ProviderID   string   `json:"provider_id"`
	Capabilities []string `json:"capabilities"`
}

// withinCeiling keeps a token that is limited to some plugins from spending on images, unless one of them needs it to.
func (s *Service) withinCeiling(ceiling permission.Ceiling) bool {
	return len(ceiling.Plugins) == 0 || slices.ContainsFunc(ceiling.Plugins, func(id string) bool {
		p, err := s.Plugins.Get(id)
		return err == nil && slices.ContainsFunc(p.Manifest.Models, func(capability string) bool { return strings.HasPrefix(capability, "image.") })
	})
}

// UseTool serves the media tool. A request or poll waits for the image: for at most hold, if that is set.
func (s *Service) UseTool(ctx context.Context, caller permission.Caller, in ToolInput, hold time.Duration) (*ToolResult, error) {
	session, err := s.Authority.Resolve(caller)
	if err != nil {
		return nil, err
	}
	if session.Mode == permission.ModePlan {
		return nil, plugin.Errorf(plugin.CodeDisabledInPlan, "The session is in Plan mode, in which no media can be made.")
	}
	if !s.withinCeiling(caller.Token.Ceiling) {
		return nil, plugin.Errorf(plugin.CodePermissionDenied, "The token is limited to plugins of which none makes images.")
	}
	from := Requester{User: session.User, TokenID: session.TokenID}
	switch in.Action {
	case "list_models":
		return s.listModels(from, in.Capability)
	case "prepare":
		return s.prepare(from, in)
	case "request", "poll":
		step := step{From: from, Ceiling: caller.Token.Ceiling, Input: in, Hold: int64(hold)}
		if node, alive := cluster.Holder(s.link, in.InvocationID); alive {
			return s.proceedOn(ctx, node, step)
		}
		return s.proceed(ctx, step)
	default:
		return nil, invalid("action must be list_models, prepare, request or poll.")
	}
}

// step is a request or a poll that has been admitted.
type step struct {
	From    Requester
	Ceiling permission.Ceiling
	Input   ToolInput
	// Hold is in nanoseconds.
	Hold int64
}

func (s *Service) proceed(ctx context.Context, step step) (*ToolResult, error) {
	v, started, err := s.invocations.find(step.From.TokenID, step.Input.InvocationID)
	switch {
	case err != nil:
		return nil, err
	case !started && step.Input.Action == "poll":
		return v.prepared(), nil
	case !started:
		if err := s.submit(ctx, &permission.Token{User: step.From.User, Ceiling: step.Ceiling}, step.From, v, step.Input.Body); err != nil {
			return nil, err
		}
	}
	return s.await(ctx, v, time.Duration(step.Hold))
}

// CheckMediaCapability refuses all but the capabilities that make an image.
func CheckMediaCapability(capability string) error {
	switch {
	case capability == ImageGenerate || capability == ImageEdit:
		return nil
	case strings.HasPrefix(capability, "video."):
		return plugin.Errorf(plugin.CodeUnsupported, "This host makes images only, no video.")
	default:
		return invalid("capability must be %s or %s.", ImageGenerate, ImageEdit)
	}
}

func (s *Service) listModels(from Requester, capability string) (*ToolResult, error) {
	if err := CheckMediaCapability(capability); err != nil && capability != "" {
		return nil, err
	}
	result := &ToolResult{OK: true, Models: []ListedModel{}, Guidance: "No provider has an image model. The user can add one at " + s.settingsURL() + "."}
	for _, m := range s.Catalogue(from.User, plugin.ModelImage) {
		result.Models = append(result.Models, ListedModel{m.Name, m.Provider.ID, []string{ImageGenerate, ImageEdit}})
		result.Guidance = "The first is the user's default. Go on with prepare."
	}
	return result, nil
}

func (s *Service) prepare(from Requester, in ToolInput) (*ToolResult, error) {
	if err := CheckMediaCapability(in.Capability); err != nil {
		return nil, err
	}
	m, err := s.Choose(from.User, plugin.ModelImage, in.ProviderID, in.ModelID)
	if err != nil {
		return nil, err
	}
	return s.invocations.add(from.TokenID, in.Capability, m).prepared(), nil
}

func (v *invocation) result(status, guidance string) *ToolResult {
	return &ToolResult{OK: true, Status: status, InvocationID: v.id, Capability: v.capability, ProviderID: v.providerID, ModelID: v.model, Guidance: guidance}
}

func (v *invocation) prepared() *ToolResult {
	result := v.result("prepared", "Go on with request, giving this invocation_id and a body that fits input_schema. It makes one image, once.")
	if result.InputSchema = jsontext.Value(generateSchema); v.capability == ImageEdit {
		result.InputSchema = jsontext.Value(editSchema)
	}
	return result
}

// submit starts the request. What it refuses was not sent, and leaves the invocation unspent.
func (s *Service) submit(ctx context.Context, token *permission.Token, from Requester, v *invocation, body jsontext.Value) error {
	request, err := readBody(body)
	if err != nil {
		return err
	}
	if err := request.Check(v.capability); err != nil {
		return err
	}
	m, err := s.Choose(from.User, plugin.ModelImage, v.providerID, v.model)
	if err != nil {
		return err
	}
	sources, err := s.openSources(ctx, from, request.Sources)
	if err != nil {
		return err
	}
	closeAll(sources)
	for i, source := range sources {
		if err := s.Media.CheckCeiling(ctx, token, source.Blob); errors.Is(err, media.ErrNotFound) {
			return unreadableSource(i)
		} else if err != nil {
			return err
		}
	}
	return s.invocations.start(v, func(ctx context.Context) (Image, error) {
		ctx = plugin.WithActor(ctx, from.TokenID)
		audit := plugin.Audited(ctx, from.User, "media", "", m.String())
		image, err := s.Draw(ctx, from, m, request)
		audit.Outcome, audit.Duration = plugin.OutcomeOf(err), time.Since(audit.At)
		s.Audit.Record(audit)
		return image, err
	})
}

func readBody(body jsontext.Value) (request ImageRequest, err error) {
	err = json.Unmarshal(body, &request, json.RejectUnknownMembers(true), jsontext.AllowInvalidUTF8(true))
	if semantic, ok := errors.AsType[*json.SemanticError](err); ok && semantic.JSONPointer != "" {
		return request, invalid("The field %.80q of body is not in input_schema, or has the wrong type.", semantic.JSONPointer[1:])
	}
	if err != nil {
		return request, invalid("body must be a JSON object that fits the input_schema from prepare.")
	}
	return request, nil
}

func (s *Service) await(ctx context.Context, v *invocation, hold time.Duration) (*ToolResult, error) {
	var held <-chan time.Time
	if hold > 0 {
		held = time.After(hold)
	}
	select {
	case <-v.done:
	case <-held:
		return v.result("pending", "The image is still being made. Go on with poll; a new invocation would be paid for again."), nil
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
	if v.err != nil {
		return nil, v.err
	}
	result := v.result("complete", "Over HTTP, with the same token, the image is at "+s.ConsoleURL+"/v1/media/"+v.image.Hash+v.image.Ext+".")
	result.Image, result.ImageURLs = &v.image, []string{v.image.URL()}
	return result, nil
}

// Content reads an image that the media tool made for the user.
func (s *Service) Content(ctx context.Context, user plugin.UserID, image *Image) ([]byte, error) {
	_, file, err := s.Media.Open(ctx, user, nil, image.Hash)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(file)
}

const (
	imageProperties = `"prompt":{"type":"string","description":"What to make, in the user's words."},` +
		`"size":{"type":"string","description":"Only if the user wants a shape. Most models take 1024x1024 (1:1), 1536x1024 (3:2) and 1024x1536 (2:3)."},` +
		`"quality":{"type":"string","description":"Only if the user wants a quality. Most models take low (draft), medium (standard) and high (best)."}`
	generateSchema = `{"type":"object","required":["prompt"],"additionalProperties":false,"properties":{` + imageProperties + `}}`
	editSchema     = `{"type":"object","required":["prompt","images"],"additionalProperties":false,"properties":{` + imageProperties +
		`,"images":{"type":"array","minItems":1,"maxItems":4,"items":{"type":"string"},"description":` +
		`"The images to edit, as cindy-media:// URLs or hashes. For a file, ghost_call with attachments and grant_only gives its hash."}}}`
)
