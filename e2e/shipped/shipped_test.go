//go:build unix

// Package shipped tries the binaries that users get, far from the checkout and not as root. Run it with `make test-dist`.
package shipped

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"plughost/e2e/harness"
)

const nobody = 65534

// newHome returns a folder of the user who will run the binary. Nobody else can enter a test's own.
func newHome(t *testing.T) string {
	if os.Getenv("PLUGHOST_ARCHIVE") == "" {
		t.Skip("`make test-dist` runs this, with PLUGHOST_ARCHIVE set")
	}
	home, err := os.MkdirTemp("", "plughost shipped ")
	harness.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	if os.Geteuid() == 0 {
		harness.Must(t, os.Chown(home, nobody, nobody))
	}
	return home
}

func output(t *testing.T, command *exec.Cmd) string {
	t.Helper()
	text, err := command.CombinedOutput()
	if err != nil {
		t.Fatalf("%s: %v\n%s", command, err, text)
	}
	return string(text)
}

func TestTheArchive(t *testing.T) {
	home := newHome(t)
	output(t, exec.Command("tar", "-xzf", os.Getenv("PLUGHOST_ARCHIVE"), "-C", home))
	doTheMainJob(t, home)
}

func TestGoInstallInAClone(t *testing.T) {
	home, clone := newHome(t), t.TempDir()
	checkout, err := filepath.Abs("../..")
	harness.Must(t, err)
	output(t, exec.Command("git", "clone", "--quiet", "file://"+checkout, clone))
	install := exec.Command("go", "install", "./cmd/plughost")
	install.Dir, install.Env = clone, append(os.Environ(), "GOBIN="+home)
	output(t, install)
	harness.Must(t, os.RemoveAll(clone))
	doTheMainJob(t, home)
}

// doTheMainJob has a call to the bundled example wait for a key, and go on once.
func doTheMainJob(t *testing.T, home string) {
	ctx, cancel := context.WithTimeout(t.Context(), harness.Patience)
	defer cancel()
	plughost := func(args ...string) *exec.Cmd {
		command := exec.CommandContext(ctx, filepath.Join(home, "plughost"), args...)
		command.Dir, command.Env = home, []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
		if os.Geteuid() == 0 {
			command.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
		}
		return command
	}
	serve := plughost("serve", "--addr", "127.0.0.1:0", "--update-interval", "0")
	serve.Stderr = t.Output()
	said, err := serve.StdoutPipe()
	harness.Must(t, err)
	harness.Must(t, serve.Start())
	defer func() {
		harness.Must(t, serve.Process.Signal(syscall.SIGTERM))
		harness.Must(t, serve.Wait())
	}()
	ready, err := bufio.NewReader(said).ReadString('\n')
	harness.Must(t, err)
	url := strings.TrimSpace(strings.TrimPrefix(ready, "plughost is ready at "))
	token := strings.TrimSpace(output(t, plughost("token", "create", "--role", "owner")))
	ask := func(method, path, body string) string {
		request, err := http.NewRequestWithContext(ctx, method, url+path, strings.NewReader(body))
		harness.Must(t, err)
		request.Header = http.Header{"Authorization": {"Bearer " + token}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		harness.Must(t, err)
		defer response.Body.Close()
		reply, err := io.ReadAll(response.Body)
		harness.Must(t, err)
		return string(reply)
	}

	harness.Contains(t, ask("GET", "/", ""), "<title>plughost")
	review := ask("POST", "/v1/plugins", `{"example":"hello"}`)
	harness.Parse(ask("POST", "/v1/plugins", `{"example":"hello","digest":`+gjson.Get(review, "review.digest").Raw+`}`)).Expect(t, "id", "hello")

	var result strings.Builder
	call := plughost("call", "hello", "greet", `{"name":"Ada"}`, "--wait")
	call.Stdout = &result
	harness.Must(t, call.Start())
	for gjson.Get(ask("GET", "/v1/interactions", ""), "interactions.#").Int() == 0 {
		continue
	}
	setup := plughost("setup", "hello")
	setup.Stdin = strings.NewReader("any key\n")
	output(t, setup)
	harness.Must(t, call.Wait())
	harness.Parse(result.String()).Expect(t, "ok", "true", "result.runs", "1").Says(t, "result", "Ada")
	output(t, plughost("doctor"))
}
