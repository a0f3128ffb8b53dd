package e2e

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"plughost/e2e/harness"
)

// filesHost has the plugin "p", an agent that may have Full Access, a console, and two folders in its home.
type filesHost struct {
	*harness.Host
	t             *testing.T
	agent         *harness.Client
	console       *harness.Events
	work, outside string
}

func startWithFiles(t *testing.T, secrets ...M) filesHost {
	t.Helper()
	h := start(t)
	h.Install(probe("p", secrets...).With(M{"fs": true, "pick": true}))
	home, err := filepath.EvalSymlinks(h.Home())
	harness.Must(t, err)
	f := filesHost{h, t, h.NewAgent(M{"fullAccess": true}), h.Watch(), filepath.Join(home, "work"), filepath.Join(home, "outside")}
	harness.Must(t, os.Mkdir(f.work, 0o755))
	harness.Must(t, os.Mkdir(f.outside, 0o755))
	return f
}

// filesSession calls the plugin "p" in one session of the agent's.
type filesSession struct {
	filesHost
	id string
}

func (h filesHost) session(surface, permissionMode string) filesSession {
	return filesSession{h, h.agent.NewSession(M{"surface": surface, "permissionMode": permissionMode, "workdir": h.work})}
}

func (h filesHost) asking() filesSession     { return h.session("interactive", "ask") }
func (h filesHost) unattended() filesSession { return h.session("headless", "ask") }
func (h filesHost) fullAccess() filesSession { return h.session("headless", "auto") }

func (s filesSession) set(settings M) { s.agent.OK("PATCH", "/v1/sessions/"+s.id, settings) }

// begin starts a call of echo, with fields laid over it.
func (s filesSession) begin(fields M) *harness.Pending {
	request := M{"ghost_id": "p", "tool": "echo", "session_id": s.id}
	maps.Copy(request, fields)
	return s.agent.BeginCall(request)
}

func (s filesSession) call(fields M) harness.Reply {
	s.t.Helper()
	return s.begin(fields).Wait()
}

// answer waits for the call's next card, which must ask that, and answers it.
func (h filesHost) answer(call *harness.Pending, topic, subject, choice string) {
	h.t.Helper()
	card := h.console.CardFor(call).Expect(h.t, "question.topic", topic, "question.subjects.0", subject)
	h.Choose(card, choice).Expect(h.t, "ok", "true")
}

func (h filesHost) approveWork() { h.OK("POST", "/v1/roots", M{"path": h.work}) }

// put writes a file, with its folders, and returns its path.
func (h filesHost) put(folder, name, content string) string {
	path := filepath.Join(folder, name)
	harness.Must(h.t, os.MkdirAll(filepath.Dir(path), 0o755))
	harness.Must(h.t, os.WriteFile(path, []byte(content), 0o644))
	return path
}

func (h filesHost) link(target, folder, name string) string {
	harness.Must(h.t, os.Symlink(target, filepath.Join(folder, name)))
	return filepath.Join(folder, name)
}

// expectTree compares a folder's files, as "path=content" in order, with want.
func (h filesHost) expectTree(folder string, want ...string) {
	h.t.Helper()
	var got []string
	harness.Must(h.t, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() {
			return err
		}
		content, err := os.ReadFile(filepath.Join(folder, path))
		got = append(got, path+"="+string(content))
		return err
	}))
	expectEqual(h.t, folder, strings.Join(got, " "), strings.Join(want, " "))
}

func (h filesHost) expectNoStoredMedia() {
	h.t.Helper()
	h.expectTree(filepath.Join(h.FilesDir(), "media"))
}

// expectReads checks the status that a plugin gets for a picture at its own origin.
func (h filesHost) expectReads(pluginID, picture, status string) {
	h.t.Helper()
	h.Call(pluginID, "origin", M{"path": "/media/" + contentHash(picture) + ".gif"}).Expect(h.t, "result.status", status)
}

// gifOf is a file that sniffs as a picture.
func gifOf(text string) string { return "GIF89a" + text }

func contentHash(content string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(content))) }

// fsRequest is a call in which the plugin sends one fs request.
func fsRequest(op, root, path string, more M) M {
	args := M{"type": "fs-request", "op": op, "root": root, "path": path}
	maps.Copy(args, more)
	return M{"tool": "send", "args": args}
}

func fsWrite(root, path, content string) M {
	return fsRequest("write", root, path, M{"content": content})
}
