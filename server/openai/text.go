package openai

import (
	"context"

	"plughost/domain/models"
	"plughost/domain/setup"
)

const (
	// maxCompletionBytes leaves room for reasoning that some servers add beside the answer.
	maxCompletionBytes = 1 << 20
	// maxEmbeddingsBytes holds 32 vectors of the greatest length, printed one number to a line.
	maxEmbeddingsBytes = 16 << 20
)

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

// Complete implements models.Client.
func (c *Client) Complete(ctx context.Context, m models.Model, prompt models.Prompt) (string, error) {
	var messages []message
	if prompt.WantsJSON {
		// Not response_format, which allows only objects and which many compatible servers refuse.
		messages = append(messages, message{"system", "Answer with one JSON value and nothing else."})
	}
	request := map[string]any{"model": m.Name, "messages": append(messages, message{"user", prompt.Text}), "max_completion_tokens": prompt.MaxTokens}
	var reply struct {
		Choices []struct {
			Message message `json:"message"`
		} `json:"choices"`
	}
	if err := c.postJSON(ctx, m, "/chat/completions", request, maxCompletionBytes, &reply); err != nil {
		return "", err
	}
	if len(reply.Choices) == 0 {
		return "", badReply(m, "it has no choices")
	}
	return m.Redact(reply.Choices[0].Message.Content), nil
}

// Embed implements models.Client.
func (c *Client) Embed(ctx context.Context, m models.Model, texts []string, dimensions int) (models.Embeddings, error) {
	request := map[string]any{"model": m.Name, "input": texts}
	if dimensions != 0 {
		request["dimensions"] = dimensions
	}
	var reply struct {
		Model string `json:"model"`
		Data  []struct {
			Index     *int      `json:"index"`
			Embedding []float64 `json:"embedding"`
		} `json:"data"`
	}
	if err := c.postJSON(ctx, m, "/embeddings", request, maxEmbeddingsBytes, &reply); err != nil {
		return models.Embeddings{}, err
	}
	mismatch := badReply(m, "it does not hold one vector for each text, all of one length")
	if len(reply.Data) != len(texts) {
		return models.Embeddings{}, mismatch
	}
	vectors := make([][]float64, len(texts))
	for at, item := range reply.Data {
		if item.Index != nil {
			at = *item.Index
		}
		if at < 0 || at >= len(vectors) || vectors[at] != nil || len(item.Embedding) == 0 || len(item.Embedding) != len(reply.Data[0].Embedding) {
			return models.Embeddings{}, mismatch
		}
		vectors[at] = item.Embedding
	}
	return models.Embeddings{Vectors: vectors, ServedBy: setup.Clip(m.Redact(reply.Model))}, nil
}
