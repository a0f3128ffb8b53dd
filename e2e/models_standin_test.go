package e2e

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"image"
	"image/png"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

const (
	modelsHost = "models.example.com"
	modelsURL  = "https://" + modelsHost + "/v1"
)

var allModels = M{"text": "writer", "image": "painter", "embedding": "mapper"}

// modelGhost is a probe that declares those model capabilities.
func modelGhost(id string, capabilities M) harness.Ghost {
	return probe(id).With(M{"cindy": capabilities})
}

func putModels(h *harness.Host, id string, models M) harness.Reply {
	return h.OK("PUT", "/v1/providers/"+id, M{"baseUrl": modelsURL, "apiKey": secret, "models": models})
}

func modelRequest(h *harness.Host, pluginID string, request M) harness.JSON {
	request["type"] = "cindy-request"
	return harness.Parse(h.Call(pluginID, "send", request).Get("result").Raw)
}

// paintedPNG is an image that its width tells apart from others.
func paintedPNG(width int) []byte {
	var encoded bytes.Buffer
	_ = png.Encode(&encoded, image.NewGray(image.Rect(0, 0, width, 2)))
	return encoded.Bytes()
}

func paintedName(width int) string { return fmt.Sprintf("%x.png", sha256.Sum256(paintedPNG(width))) }

// serveModels answers as the OpenAI API does: a 3-pixel image, a 5-pixel edit, the prompt as the
// completion, and each text's length as its vector, in reverse order.
func serveModels(w http.ResponseWriter, r *http.Request) {
	if r.Header.Get("Authorization") != "Bearer "+secret {
		harness.WriteJSON(w, 401, M{"error": M{"message": "Incorrect API key provided: " + r.Header.Get("Authorization")}})
		return
	}
	body, _ := io.ReadAll(r.Body)
	request := harness.Parse(string(body))
	switch r.URL.Path {
	case "/v1/images/generations":
		harness.WriteJSON(w, 200, M{"created": 1, "data": []M{{"b64_json": paintedPNG(3)}}})
	case "/v1/images/edits":
		harness.WriteJSON(w, 200, M{"created": 1, "data": []M{{"b64_json": paintedPNG(5), "url": nil}}})
	case "/v1/chat/completions":
		answer := M{"role": "assistant", "content": request.Text(`messages.#(role=="user").content`)}
		harness.WriteJSON(w, 200, M{"choices": []M{{"index": 0, "message": answer, "finish_reason": "stop"}}})
	case "/v1/embeddings":
		var data []M
		for i, text := range request.Get("input").Array() {
			data = append([]M{{"object": "embedding", "index": i, "embedding": []float64{float64(len(text.Str)), 0.5}}}, data...)
		}
		harness.WriteJSON(w, 200, M{"object": "list", "model": "mapper-v2", "data": data})
	default:
		http.NotFound(w, r)
	}
}

func startWithProvider(t *testing.T, flags ...string) *harness.Host {
	t.Helper()
	h := start(t, flags...)
	h.Net.Handle(modelsHost, serveModels)
	putModels(h, "main", allModels)
	return h
}

func editFormOf(t *testing.T, seen harness.Seen) *multipart.Form {
	t.Helper()
	_, params, err := mime.ParseMediaType(seen.Header.Get("Content-Type"))
	harness.Must(t, err)
	form, err := multipart.NewReader(strings.NewReader(seen.Body), params["boundary"]).ReadForm(1 << 20)
	harness.Must(t, err)
	return form
}

func useMedia(c *harness.Client, input M) harness.Reply {
	return c.Do("POST", "/v1/agent/media", input)
}

// prepareImage returns the input of a request for a new invocation.
func prepareImage(t *testing.T, c *harness.Client, capability string, body M) M {
	t.Helper()
	prepared := useMedia(c, M{"action": "prepare", "capability": capability}).Expect(t, "status", "prepared")
	return M{"action": "request", "invocation_id": prepared.Text("invocation_id"), "body": body}
}

func generateImage(t *testing.T, c *harness.Client) harness.Reply {
	t.Helper()
	return useMedia(c, prepareImage(t, c, "image.generate", M{"prompt": "a cat"}))
}
