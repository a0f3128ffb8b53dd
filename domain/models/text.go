package models

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/plugin"
	"plughost/domain/setup"
)

// The format's limits, which plugins are written against.
const (
	textTimeout     = time.Minute
	usualTokens     = 1024
	maxTokens       = 4096
	maxTexts        = 32
	maxCharsPerText = 8192
	maxCharsInAll   = 65_536
)

// maxDimensions is above the length of any embedding model's vectors.
const maxDimensions = 16_384

// CodeBadOutput says that a model answered, but not with what was asked for.
const CodeBadOutput plugin.Code = "BAD_MODEL_OUTPUT"

// Prompt is one question for a text model.
type Prompt struct {
	Text string
	// WantsJSON asks for an answer that is one JSON value.
	WantsJSON bool
	// MaxTokens is zero for the usual budget.
	MaxTokens int
}

// Embeddings is an embedding model's answer.
type Embeddings struct {
	Vectors [][]float64
	// ServedBy is the provider's own name for the model that answered.
	ServedBy string
}

// Complete asks a text model one question.
func (s *Service) Complete(ctx context.Context, from Requester, m Model, prompt Prompt) (answer string, err error) {
	if err := checkPrompt(prompt.Text); err != nil {
		return "", err
	}
	if prompt.MaxTokens = cmp.Or(prompt.MaxTokens, usualTokens); prompt.MaxTokens < 1 || prompt.MaxTokens > maxTokens {
		return "", invalid("maxTokens must be from 1 to %d.", maxTokens)
	}
	err = s.send(ctx, from, m, textTimeout, func(ctx context.Context) error {
		answer, err = s.Client.Complete(ctx, m, prompt)
		return err
	})
	switch {
	case err != nil:
		return "", err
	case strings.TrimSpace(answer) == "":
		return "", plugin.Errorf(CodeBadOutput, "The model gave no text. A reasoning model may need a higher maxTokens.")
	case !prompt.WantsJSON:
		return answer, nil
	}
	if answer = unfence(answer); !jsontext.Value(answer).IsValid(jsontext.AllowDuplicateNames(true)) {
		return "", plugin.Errorf(CodeBadOutput, "The model's answer is not JSON: %s", setup.Clip(answer))
	}
	return answer, nil
}

// unfence removes the Markdown fence that models put around JSON even when told not to.
func unfence(answer string) string {
	answer = strings.TrimSpace(answer)
	if inner, fenced := strings.CutPrefix(answer, "```"); fenced {
		return strings.TrimSpace(strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```"))
	}
	return answer
}

// Embed turns each text into a vector. Zero dimensions are the model's own.
func (s *Service) Embed(ctx context.Context, from Requester, m Model, texts []string, dimensions int) (answer Embeddings, err error) {
	if err := checkTexts(texts); err != nil {
		return answer, err
	}
	if dimensions < 0 || dimensions > maxDimensions {
		return answer, invalid("dimensions must be from 1 to %d.", maxDimensions)
	}
	err = s.send(ctx, from, m, textTimeout, func(ctx context.Context) error {
		answer, err = s.Client.Embed(ctx, m, texts, dimensions)
		return err
	})
	// Some servers ignore the parameter, and vectors of another length would spoil the plugin's index.
	if err == nil && dimensions != 0 && len(answer.Vectors[0]) != dimensions {
		err = invalid("The model gives vectors of %d dimensions, not %d.", len(answer.Vectors[0]), dimensions)
	}
	return answer, err
}

func checkTexts(texts []string) error {
	if len(texts) == 0 || len(texts) > maxTexts {
		return invalid("texts must hold 1 to %d strings.", maxTexts)
	}
	total := 0
	for i, text := range texts {
		length := utf8.RuneCountInString(text)
		if length == 0 || length > maxCharsPerText {
			return invalid("texts[%d] must have 1 to %d characters.", i, maxCharsPerText)
		}
		total += length
	}
	if total > maxCharsInAll {
		return invalid("texts may have %d characters in all.", maxCharsInAll)
	}
	return nil
}
