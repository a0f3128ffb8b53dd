package e2e

import (
	"context"
	"encoding/base64"
	"net/http"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"plughost/e2e/harness"
)

func TestTheMediaToolMakesAnImageOverMCP(t *testing.T) {
	h := startWithProvider(t)
	agent, ctx := h.NewAgent(nil), context.Background()
	for _, revision := range []string{oldRevision, newRevision} {
		client := agent.ConnectMCP(revision)
		client.Tool(ctx, "media", M{"action": "list_models"}).Expect(t, "models.#.id", `["painter"]`, "models.0.provider_id", "main")
		id := client.Tool(ctx, "media", M{"action": "prepare", "capability": "image.generate", "model_id": "painter", "provider_id": "main"}).
			Expect(t, "input_schema.required", `["prompt"]`).Text("invocation_id")
		result, err := client.CallTool(ctx, &mcp.CallToolParams{
			Name: "media", Arguments: M{"action": "request", "invocation_id": id, "body": M{"prompt": "a cat", "quality": "low"}},
		})
		harness.Must(t, err)
		envelope := harness.Parse(result.Content[0].(*mcp.TextContent).Text).Expect(t, "xdt_image_urls.0", "cindy-media://blobs/"+paintedName(3))
		image := result.Content[1].(*mcp.ImageContent)
		expectEqual(t, "the image block", image.MIMEType+string(image.Data), "image/png"+string(paintedPNG(3)))

		poll := M{"action": "poll", "invocation_id": id}
		expectEqual(t, "poll over REST", useMedia(agent, poll).Body, envelope.Raw)
		agent.RawMCP().OK("POST", "/mcp", []M{{"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": M{"name": "media", "arguments": poll}}}).
			Expect(t, "0.result.content.1.data", base64.StdEncoding.EncodeToString(paintedPNG(3)))
	}
	harness.Parse(expectRequests(t, h, modelsHost, 2)[1].Body).Expect(t, "model", "painter", "prompt", "a cat", "quality", "low")
	expectEqual(t, "the stored image", agent.Get("/v1/media/"+paintedName(3)).Body, string(paintedPNG(3)))

	edit := prepareImage(t, agent, "image.edit", M{"prompt": "a hat", "images": []string{"cindy-media://blobs/" + paintedName(3)}})
	useMedia(agent, edit).Says(t, "xdt_image_urls.0", paintedName(5))
	expectEqual(t, "the sources", len(editFormOf(t, expectRequests(t, h, modelsHost, 3)[2]).File["image"]), 1)
	h.AssertNoLeak(secret)
}

func TestALargeImageIsOnlyNamedOverMCP(t *testing.T) {
	h := startWithProvider(t)
	h.Net.Handle(modelsHost, func(w http.ResponseWriter, _ *http.Request) {
		harness.WriteJSON(w, 200, M{"data": []M{{"b64_json": append(paintedPNG(3), make([]byte, 3<<20)...)}}})
	})
	result, err := h.ConnectMCP(newRevision).CallTool(context.Background(), &mcp.CallToolParams{
		Name: "media", Arguments: prepareImage(t, h.Client, "image.generate", M{"prompt": "a mural"}),
	})
	harness.Must(t, err)
	expectEqual(t, "the blocks", len(result.Content), 1)
	harness.Parse(result.Content[0].(*mcp.TextContent).Text).Expect(t, "xdt_image_urls.#", "1")
}

func TestAnInvocationRunsOnceHoweverOftenItIsRequested(t *testing.T) {
	h := startWithProvider(t, "--mcp-hold", "20ms")
	release := make(chan struct{})
	h.Net.Handle(modelsHost, func(w http.ResponseWriter, r *http.Request) {
		<-release
		serveModels(w, r)
	})
	client, ctx := h.ConnectMCP(oldRevision), context.Background()
	var requests []M
	for range 5 {
		requests = append(requests, prepareImage(t, h.Client, "image.generate", M{"prompt": "a cat"}))
	}
	var repeats sync.WaitGroup
	replies := make([]harness.Reply, 12)
	for i := range replies {
		repeats.Go(func() { replies[i] = client.Tool(ctx, "media", requests[i%4]) })
	}
	repeats.Wait()
	fifth := client.Tool(ctx, "media", requests[4])
	close(release)
	for _, reply := range replies {
		reply.Expect(t, "status", "pending")
	}
	fifth.Expect(t, "errorCode", "RATE_LIMITED")
	for _, request := range requests {
		first := useMedia(h.Client, request).Expect(t, "status", "complete")
		expectEqual(t, "the repeat", useMedia(h.Client, request).Body, first.Raw)
	}
	expectRequests(t, h, modelsHost, 5)

	h.Net.Handle(modelsHost, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusInternalServerError) })
	failing := prepareImage(t, h.Client, "image.generate", M{"prompt": "a cat"})
	useMedia(h.Client, failing).Fails(t, 502, "NETWORK")
	useMedia(h.Client, failing).Fails(t, 502, "NETWORK")
	h.Restart()
	useMedia(h.Client, failing).Fails(t, 404, "NOT_FOUND")
	expectRequests(t, h, modelsHost, 6)
}

func TestARefusedMediaRequestSendsAndSpendsNothing(t *testing.T) {
	h := start(t)
	h.Net.Handle(modelsHost, serveModels)
	agent := h.NewAgent(nil)
	useMedia(agent, M{"action": "list_models"}).Expect(t, "models", "[]")
	useMedia(agent, M{"action": "prepare", "capability": "image.generate"}).Fails(t, 503, "NOT_AVAILABLE").Says(t, "message", "/settings/providers")
	putModels(h, "main", allModels)
	useMedia(agent, M{"action": "prepare"}).Fails(t, 400, "INVALID_REQUEST")
	useMedia(agent, M{"action": "prepare", "capability": "video.generate"}).Fails(t, 501, "UNSUPPORTED")
	useMedia(agent, M{"action": "prepare", "capability": "image.generate", "model_id": "writer"}).Fails(t, 400, "INVALID_REQUEST")
	useMedia(agent, prepareImage(t, agent, "image.edit", M{"prompt": "x", "images": []string{"settings.png"}})).Says(t, "message", "Source image 1")

	request := prepareImage(t, agent, "image.generate", M{"prompt": "a cat"})
	id := request["invocation_id"]
	useMedia(agent, M{"action": "request", "invocation_id": id}).Says(t, "message", "body must be")
	useMedia(agent, M{"action": "request", "invocation_id": id, "body": M{"prompt": "x", "model": "other"}}).Says(t, "message", `"model"`)
	useMedia(h.NewAgent(nil), request).Fails(t, 404, "NOT_FOUND")
	useMedia(agent, M{"action": "request", "invocation_id": id, "body": request["body"], "session_id": agent.NewSession(M{"mode": "plan"})}).
		Fails(t, 403, "PLUGIN_DISABLED_IN_PLAN")
	useMedia(agent, M{"action": "poll", "invocation_id": id}).Expect(t, "status", "prepared")
	expectRequests(t, h, modelsHost, 0)
	useMedia(agent, request).Expect(t, "status", "complete")

	for range 256 {
		prepareImage(t, agent, "image.generate", nil)
	}
	useMedia(agent, request).Fails(t, 404, "NOT_FOUND")
	expectRequests(t, h, modelsHost, 1)
}
