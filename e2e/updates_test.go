package e2e

import (
	"crypto/ed25519"
	"crypto/sha256"
	"crypto/x509"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"plughost/e2e/harness"
)

func atVersion(g harness.Ghost, version string) harness.Ghost { return g.With(M{"version": version}) }

func reviewOfUpdate(t *testing.T, h *harness.Host, g harness.Ghost) harness.Reply {
	t.Helper()
	return h.Do("POST", "/v1/packages", harness.Zip(t, g.AllFiles())).Fails(t, 409, "REVIEW_REQUIRED")
}

func keptPackages(t *testing.T, h *harness.Host) (digests []string) {
	entries, err := os.ReadDir(h.PackagesDir())
	harness.Must(t, err)
	for _, entry := range entries {
		digests = append(digests, entry.Name())
	}
	return digests
}

// expectPackages waits, since the files of a version go only once its process has.
func expectPackages(t *testing.T, h *harness.Host, digests ...string) {
	t.Helper()
	slices.Sort(digests)
	upstreamUntil(t, fmt.Sprint("only these packages are kept: ", digests), func() bool { return slices.Equal(keptPackages(t, h), digests) })
}

// signedBy signs a ghost with the key of that seed. Maps are encoded with sorted keys, as the signature needs them.
func signedBy(t *testing.T, seed byte, g harness.Ghost) (signed harness.Ghost, keyID string) {
	encode := func(value M) []byte {
		text, err := json.Marshal(value)
		harness.Must(t, err)
		return text
	}
	key := ed25519.NewKeyFromSeed(slices.Repeat([]byte{seed}, ed25519.SeedSize))
	der, err := x509.MarshalPKIXPublicKey(key.Public())
	harness.Must(t, err)
	keyID = fmt.Sprintf("ed25519:%.16x", sha256.Sum256(der))
	var listed []M
	files := g.AllFiles()
	for _, name := range slices.Sorted(maps.Keys(files)) {
		listed = append(listed, M{"path": name, "bytes": len(files[name]), "sha256": fmt.Sprintf("%x", sha256.Sum256([]byte(files[name])))})
	}
	statement := M{"files": listed, "ghostId": g.Manifest["id"], "ghostVersion": g.Manifest["version"], "schemaVersion": 1}
	publisher := M{"algorithm": "ed25519", "keyId": keyID, "name": "Acme", "publicKey": der}
	publisher["signature"] = ed25519.Sign(key, encode(M{"publisher": publisher, "statement": statement}))
	return g.WithFile("cindy-signatures.json", string(encode(M{"schemaVersion": 1, "statement": statement, "publisher": publisher}))), keyID
}

func TestF25TheReviewOfAnUpdateShowsWhatIsWiderAndNotWhatIsNarrower(t *testing.T) {
	h := start(t)
	version := func(host, approval string, fields M) harness.Ghost {
		tools := []M{{"name": "echo", "description": "Echoes.", "approval": approval}}
		return probe("p").With(M{"network": M{"hosts": []string{host}}, "tools": tools, "preview": M{"hosts": []string{"a.example.com"}}}).With(fields)
	}
	h.Install(version("*.example.com", "each-call", nil))
	expectOutput(t, h.CLI("install", version(apiHost, "each-call", nil).Folder(t), "--yes"), "asks for nothing new")

	wider := version("*.example.com", "auto", M{"launch": "resident", "preview": M{"hosts": []string{"a.example.com", "b.example.com"}}})
	reviewOfUpdate(t, h, wider).Expect(t, "review.added.hosts", `["*.example.com"]`, "review.added.previewHosts", `["b.example.com"]`,
		"review.added.abilities", `["resident"]`, "review.added.unasked", `["echo"]`, "review.added.permissions", "[]")
	expectOutput(t, h.CLI("install", wider.Folder(t), "--yes"), "+ Shows pages of", "+ Stops asking for", "runs whenever it is enabled")
}

func TestAnUpdateSaysWhichCredentialMustBeGivenAgain(t *testing.T) {
	h := start(t)
	h.Install(probe("p", keyFor("token", apiHost, otherHost), keyFor("unused", harness.AuthHost)))
	h.SaveSecret("p", "token", secret)
	narrower := probe("p", keyFor("token", apiHost), keyFor("unused", otherHost))
	reviewOfUpdate(t, h, narrower).Expect(t, "review.unbinds", `["Label of token"]`, "review.added.credentials.#.key", `["unused"]`)
	expectOutput(t, h.CLI("install", narrower.Folder(t), "--yes"), "Set up again")
}

func TestWhatTheOwnerChoseOutlivesUpdatesAndRollbacks(t *testing.T) {
	h := start(t)
	v1 := harness.PIProbe("p", "clipboard.read")
	h.Install(v1)
	h.OK("POST", "/v1/plugins/p/permissions/revoke", M{"permissions": []string{"clipboard.read"}})
	h.OK("PATCH", "/v1/plugins/p/policy", M{"approval": "allow", "tools": M{"echo": false}})
	h.Install(atVersion(harness.PIProbe("p"), "2.0.0"))
	h.Install(atVersion(v1, "3.0.0"))
	h.OK("POST", "/v1/plugins/p/rollback", nil).Expect(t, "version", "2.0.0")
	expectOutput(t, h.CLI("rollback", "p", "--yes"), "3.0.0")
	h.Restart()
	h.Call("p", "run", M{"code": "return await pi.clipboard.readText()"}).Expect(t, "result.code", "PERMISSION_DENIED")
	h.Get("/v1/plugins/p").Expect(t, "approval", "allow", "toolsOff.#.name", `["echo"]`)
}

func TestAPublishersKeyIsPinnedAndAnotherInheritsNothing(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	g := probe("p", key("token"))
	v2, pinned := signedBy(t, 1, atVersion(g, "2.0.0"))
	h.Install(v2).Expect(t, "publisherKeyId", pinned)
	h.OK("POST", "/v1/plugins/p/rollback", nil).Expect(t, "version", "1.0.0", "publisherKeyId", pinned)
	h.Restart()

	stranger, other := signedBy(t, 2, atVersion(g, "3.0.0"))
	h.Upload(harness.Zip(t, stranger.AllFiles())).Fails(t, 409, "SOURCE_CONFLICT").Says(t, "message", pinned, other)
	h.Upload(harness.Zip(t, atVersion(g, "3.0.0").AllFiles())).Fails(t, 409, "SOURCE_CONFLICT").Says(t, "message", pinned, "not signed")
	v3, _ := signedBy(t, 1, atVersion(g, "3.0.0"))
	h.Install(v3)
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")

	expectFailure(t, h.CLI("install", stranger.Folder(t), "--yes"), "another key", "--replace")
	expectOutput(t, h.CLI("install", stranger.Folder(t), "--yes", "--replace"), "are erased")
	h.Get("/v1/plugins/p").Expect(t, firstItem, "missing", "publisherKeyId", other, "previousVersion", "")
}

func TestRollingBackAsksOnlyIfThatVersionMayDoMore(t *testing.T) {
	h, _ := startWithKeyPlugin(t)
	h.SaveSecret("p", "token", secret)
	h.Do("POST", "/v1/plugins/p/rollback", nil).Fails(t, 409, "CONFLICT").Says(t, "message", "no previous version")
	g := probe("p", key("token"))
	v2 := h.Install(atVersion(g, "2.0.0")).Text("digest")
	wider := atVersion(g, "3.0.0").With(M{"launch": "resident"})
	v3 := h.Install(wider).Text("digest")
	h.Install(wider).Expect(t, "previousVersion", "2.0.0")
	expectPackages(t, h, v2, v3)
	h.Restart()
	console := h.Watch()

	expectEqual(t, "an agent's status", h.NewAgent(nil).Do("POST", "/v1/plugins/p/rollback", nil).Status, 403)
	expectOutput(t, h.CLI("rollback", "p"), "Rolled p back to 2.0.0")
	console.Next("plugin.changed", "reason", "rollback")
	h.Call("p", "origin", M{"path": "/ghost.json"}).Says(t, "result.body", "2.0.0")
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")

	expectFailure(t, h.CLI("rollback", "p"), "--yes")
	h.Do("POST", "/v1/plugins/p/rollback", M{"digest": v2}).Fails(t, 409, "REVIEW_REQUIRED").Expect(t, "review.added.abilities", `["resident"]`)
	h.OK("POST", "/v1/plugins/p/rollback", M{"digest": v3}).Expect(t, "version", "3.0.0", "previousVersion", "2.0.0")

	harness.Must(t, os.Remove(filepath.Join(h.PackagesDir(), v2, "ghost.json")))
	h.Do("POST", "/v1/plugins/p/rollback", nil).Fails(t, 400, "PACKAGE_INVALID").Says(t, "message", "cannot be restored")
	h.Call("p", "fetch", getAPI).Expect(t, "result.status", "200")
}

func TestTheFilesOfACallInFlightOutlastFurtherUpdates(t *testing.T) {
	h := start(t)
	v1 := h.Install(probe("p")).Text("digest")
	arrived, proceed := blockAPI(h)
	call := h.Begin("p", "fetch", getAPI)
	harness.Await(t, arrived)
	h.Install(atVersion(probe("p"), "2.0.0"))
	v3 := h.Install(atVersion(probe("p"), "3.0.0")).Text("digest")
	v4 := h.Install(atVersion(probe("p"), "4.0.0")).Text("digest")
	expectPackages(t, h, v1, v3, v4)
	close(proceed)
	call.Wait().Expect(t, "result.status", "200")
	expectPackages(t, h, v3, v4)
}
