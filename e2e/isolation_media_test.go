package e2e

import "testing"

func TestATokenReachesOnlyTheMediaOfItsPlugins(t *testing.T) {
	h := startWithProvider(t)
	h.Install(drawing("theirs"))
	h.Install(drawing("mine"))
	url := modelRequest(h, "theirs", M{"kind": "gen_image", "prompt": "a cat"}).Expect(t, "ok", "true").Text("url")
	h.NewAgent(M{"plugins": []string{"theirs"}}).Get("/v1/media/" + paintedName(3))

	limited, attach := h.NewAgent(M{"plugins": []string{"mine"}}), M{"ghost_id": "mine", "tool": "echo", "attachments": []string{url}}
	edit := prepareImage(t, limited, "image.edit", M{"prompt": "a hat", "images": []string{url}})
	limited.Do("GET", "/v1/media/"+paintedName(3), nil).Fails(t, 404, "NOT_FOUND")
	limited.Do("POST", "/v1/calls", attach).Says(t, "message", "no such media")
	useMedia(limited, edit).Says(t, "message", "not stored media that the caller may read")

	h.OK("POST", "/v1/calls", attach)
	limited.Get("/v1/media/" + paintedName(3))
	useMedia(limited, edit).Expect(t, "status", "complete")
	limited.Get("/v1/media/" + paintedName(5))
}
