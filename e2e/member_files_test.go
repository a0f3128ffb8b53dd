package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

func TestARemovedMembersFilesAreErasedEvenIfTheNodesEndHalfway(t *testing.T) {
	t.Parallel()
	people := harness.NewPeople(t)
	c := harness.StartCluster(t, 2, people.Flags...)
	a, b := c.Nodes[0], c.Nodes[1]
	a.Install(probe("p").With(M{"fs": true}))
	a.Install(harness.PIProbe("desk"))
	c.Net.Handle(modelsHost, serveModels)

	// Each has a file in every store, with their name in it or, for media, an image that only they have.
	ids := map[string]string{}
	for _, name := range []string{"ada", "bob", "eve"} {
		member := people.SignIn(b, name+"@example.com")
		ids[name] = member.UserID()
		member.Call("p", "send", fsWrite("data", "notes.txt", name)["args"]).Expect(t, "result.ok", "true")
		own := member.Call("desk", "run", M{"code": `return pi.plugin.getDataPath()`}).Text("result")
		bin := filepath.Join(c.SharedDir, "trash", ids[name])
		harness.Must(t, os.MkdirAll(bin, 0o700))
		for _, folder := range []string{own, bin} {
			harness.Must(t, os.WriteFile(filepath.Join(folder, "kept"), []byte(name), 0o600))
		}
		if name == "bob" {
			member.OK("PUT", "/v1/providers/main", M{"baseUrl": modelsURL, "apiKey": secret, "models": allModels})
			generateImage(t, member).Expect(t, "status", "complete")
		}
	}
	stored := func() string {
		var found []string
		_ = filepath.WalkDir(c.SharedDir, func(path string, _ fs.DirEntry, _ error) error {
			store, _, _ := strings.Cut(strings.TrimPrefix(path, c.SharedDir+"/"), "/")
			if content, err := os.ReadFile(path); err == nil && ids[string(content)] != "" {
				found = append(found, store+":"+string(content))
			} else if err == nil && store == "media" {
				found = append(found, store)
			}
			return nil
		})
		slices.Sort(found)
		return strings.Join(found, " ")
	}
	expectEqual(t, "the files", stored(),
		"media native-data:ada native-data:bob native-data:eve plugin-data:ada plugin-data:bob plugin-data:eve trash:ada trash:bob trash:eve")

	a.OK("DELETE", "/v1/members/"+ids["bob"], nil)
	harness.Poll(t, "bob's files to go", func() bool {
		return stored() == "native-data:ada native-data:eve plugin-data:ada plugin-data:eve trash:ada trash:eve"
	})

	// With a file in the place of the trash, no node can finish.
	trash := filepath.Join(c.SharedDir, "trash")
	harness.Must(t, os.Rename(trash, trash+"-away"))
	harness.Must(t, os.WriteFile(trash, nil, 0o600))
	a.OK("DELETE", "/v1/members/"+ids["eve"], nil)
	a.Kill()
	b.Kill()
	harness.Must(t, os.Remove(trash))
	harness.Must(t, os.Rename(trash+"-away", trash))
	a.Serve()
	expectEqual(t, "the files after a start", stored(), "native-data:ada plugin-data:ada trash:ada")
}
