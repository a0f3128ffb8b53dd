package e2e

import (
	"net/http"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

var everyModelCapability = M{"image": []string{"generate", "edit"}, "text": []string{"oneshot"}, "embed": []string{"text"}}

func TestAPluginDrawsAndEditsOnlyItsOwnImages(t *testing.T) {
	h := startWithProvider(t)
	h.Install(modelGhost("p", everyModelCapability))
	h.Install(modelGhost("other", everyModelCapability))
	hash := modelRequest(h, "p", M{"kind": "gen_image", "prompt": "猫", "aspectRatio": "3:2", "tier": "best"}).Expect(t,
		"url", "cindy-media://blobs/"+paintedName(3), "ext", ".png", "model", "painter", "width", "3", "height", "2").Text("hash")
	harness.Parse(expectRequests(t, h, modelsHost, 1)[0].Body).Expect(t, "model", "painter", "prompt", "猫", "size", "1536x1024", "quality", "")

	modelRequest(h, "other", M{"kind": "edit_image", "prompt": "a hat", "hashes": []string{hash}}).Expect(t, "errorCode", "INVALID_PARAMS")
	modelRequest(h, "p", M{"kind": "edit_image", "prompt": "a hat", "hashes": []string{hash, hash}}).Expect(t, "width", "5")
	seen := expectRequests(t, h, modelsHost, 2)[1]
	form := editFormOf(t, seen)
	expectEqual(t, "the prompt", form.Value["prompt"][0], "a hat")
	expectEqual(t, "the sources", len(form.File["image[]"]), 2)
	expectEqual(t, "a source's type", form.File["image[]"][1].Header.Get("Content-Type"), "image/png")
	expectEqual(t, "the sources' bytes", strings.Count(seen.Body, string(paintedPNG(3))), 2)
}

func TestAPluginAsksForTextAndEmbeddings(t *testing.T) {
	h := startWithProvider(t)
	h.Install(modelGhost("p", everyModelCapability))
	ask := func(prompt string, expectJSON bool) harness.JSON {
		return modelRequest(h, "p", M{"kind": "oneshot_text", "prompt": prompt, "expectJson": expectJSON})
	}
	ask("こんにちは", false).Expect(t, "text", "こんにちは", "model", "main/writer")
	harness.Parse(expectRequests(t, h, modelsHost, 1)[0].Body).Expect(t, "model", "writer", "max_completion_tokens", "1024", "messages.#", "1")
	ask("```json\n[1]\n```", true).Expect(t, "text", "[1]")
	ask("Sure!", true).Expect(t, "errorCode", "BAD_MODEL_OUTPUT").Says(t, "message", "Sure!")

	modelRequest(h, "p", M{"kind": "embed_text", "texts": []string{"a", "bcd"}, "inputType": "query"}).
		Expect(t, "embeddings", "[[1,0.5],[3,0.5]]", "dim", "2", "model", "mapper", "upstreamModel", "mapper-v2")
	modelRequest(h, "p", M{"kind": "embed_text", "texts": []string{"a"}, "dimensions": 8}).Expect(t, "errorCode", "INVALID_PARAMS")
	harness.Parse(expectRequests(t, h, modelsHost, 5)[4].Body).Expect(t, "dimensions", "8", "input", `["a"]`)
}

func TestABadOrUndeclaredModelRequestIsNotSent(t *testing.T) {
	h := startWithProvider(t)
	h.Install(modelGhost("p", everyModelCapability))
	h.Install(modelGhost("drawer", M{"image": []string{"generate"}, "video": []string{"generate"}}))
	h.Install(modelGhost("searcher", M{"search": []string{"web"}}))
	for _, c := range []struct {
		plugin, code string
		request      M
	}{
		{"searcher", "UNSUPPORTED", M{"kind": "search_web", "query": "go", "provider": "cindy"}},
		{"searcher", "PERMISSION_DENIED", M{"kind": "gen_image", "prompt": "x"}},
		{"drawer", "UNSUPPORTED", M{"kind": "gen_video", "prompt": "x"}},
		{"drawer", "PERMISSION_DENIED", M{"kind": "edit_image", "prompt": "x"}},
		{"drawer", "PERMISSION_DENIED", M{"kind": "oneshot_text", "prompt": "x"}},
		{"drawer", "PERMISSION_DENIED", M{"kind": "embed_text", "texts": []string{"x"}}},
		{"drawer", "INVALID_PARAMS", M{"kind": "gen_image", "prompt": "x", "hashes": []string{paintedName(3)}}},
		{"p", "INVALID_PARAMS", M{"kind": "gen_image", "prompt": " "}},
		{"p", "INVALID_PARAMS", M{"kind": "gen_image", "prompt": 7}},
		{"p", "INVALID_PARAMS", M{"kind": "gen_image", "prompt": "x", "model": "a-dearer-one"}},
		{"p", "INVALID_PARAMS", M{"kind": "gen_image", "prompt": "x", "aspectRatio": "16:9"}},
		{"p", "INVALID_PARAMS", M{"kind": "edit_image", "prompt": "x"}},
		{"p", "INVALID_PARAMS", M{"kind": "oneshot_text", "prompt": strings.Repeat("x", 32_769)}},
		{"p", "INVALID_PARAMS", M{"kind": "oneshot_text", "prompt": "x", "maxTokens": 4097}},
		{"p", "INVALID_PARAMS", M{"kind": "embed_text", "texts": strings.Split(strings.Repeat("x", 33), "")}},
		{"p", "INVALID_PARAMS", M{"kind": "embed_text", "texts": []string{"x", ""}}},
		{"p", "UNSUPPORTED", M{"kind": "embed_text", "documents": [][]string{{"x"}}}},
	} {
		modelRequest(h, c.plugin, c.request).Expect(t, "errorCode", c.code)
	}
	expectRequests(t, h, modelsHost, 0)
}

func TestAProvidersFailureReachesThePluginWithoutTheKey(t *testing.T) {
	h := startWithProvider(t)
	h.Install(modelGhost("p", everyModelCapability))
	explained := M{"error": M{"message": "Not with " + secret}}
	for _, c := range []struct {
		status     int
		body       any
		code, says string
	}{
		{400, explained, "INVALID_PARAMS", "Not with [redacted]"},
		{429, explained, "RATE_LIMITED", "Too Many Requests"},
		{500, "<html>", "NETWORK", "no reason"},
		{200, "<html>", "NETWORK", "base URL"},
		{200, M{"data": []M{{"index": 0, "embedding": []int{1}}, {"index": 0, "embedding": []int{2}}}}, "NETWORK", "one vector for each"},
		{200, strings.Repeat(" ", 16<<20+1), "NETWORK", "too large"},
	} {
		h.Net.Handle(modelsHost, func(w http.ResponseWriter, _ *http.Request) { harness.WriteJSON(w, c.status, c.body) })
		modelRequest(h, "p", M{"kind": "embed_text", "texts": []string{"a", "b"}}).Expect(t, "errorCode", c.code).Says(t, "message", c.says)
	}
	h.AssertNoLeak(secret)
}

func TestAPluginsModelRequestsQueueAndLeaveRoomForOthers(t *testing.T) {
	h := startWithProvider(t)
	h.Install(modelGhost("p", everyModelCapability))
	arrived, release := make(chan struct{}, 12), make(chan struct{})
	h.Net.Handle(modelsHost, func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "chat") {
			arrived <- struct{}{}
			<-release
		}
		serveModels(w, r)
	})
	call := h.Begin("p", "run", M{"code": `const all = [..."0123456789ab"].map((prompt) => cindy.send({type: "cindy-request", kind: "oneshot_text", prompt}));
		return (await Promise.all(all)).map((reply) => reply.text).join("");`})
	for range 4 {
		harness.Await(t, arrived)
	}
	generateImage(t, h.Client).Expect(t, "status", "complete")
	sent := len(h.Net.Requests(modelsHost))
	close(release)
	expectEqual(t, "the requests sent while four were held", sent, 5)
	call.Wait().Expect(t, "result", "0123456789ab")
}

func TestAPluginReadsTheImageCatalogueAndItsPreference(t *testing.T) {
	h := startWithProvider(t)
	putModels(h, "second", M{"image": "sketcher"})
	h.Install(modelGhost("p", M{"image": []string{"generate"}, "video": []string{"generate"}}))
	h.Install(probe("plain"))
	catalogue := func(pluginID, kind string) harness.JSON {
		return h.Call(pluginID, "origin", M{"path": "/media-models?type=" + kind}).JSON
	}
	harness.Parse(catalogue("p", "image").Text("result.body")).Expect(t, "ok", "true", "type", "image", "models.#.id", `["painter","sketcher"]`,
		"models.1.providerId", "second", "models.0.modalities.input", `["text","image"]`, "defaultModelId", "painter", "defaultProviderId", "main")
	catalogue("p", "video").Expect(t, "result.status", "503")
	catalogue("p", "other").Expect(t, "result.status", "400")
	catalogue("plain", "image").Expect(t, "result.status", "403")

	preference := func(capability string) harness.Reply {
		return h.Call("p", "send", M{"type": "host-request", "kind": "cindy-preference", "capability": capability})
	}
	preference("image.generate").Expect(t, "result.capability", "image.generate", "result.modelId", "painter", "result.providerId", "main")
	preference("image.edit").Expect(t, "result.errorCode", "PERMISSION_DENIED")
	preference("video.generate").Expect(t, "result.errorCode", "UNSUPPORTED")
	preference("other").Expect(t, "result.errorCode", "INVALID_REQUEST")
	modelRequest(h, "p", M{"kind": "gen_image", "prompt": "x", "model": "sketcher"}).Expect(t, "model", "sketcher")
}
