package engine

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"

	"plughost/server/quickpipe"
)

const (
	// maxStderr is enough for the head of a Go panic, which is all that a worker writes there.
	maxStderr = 4 << 10
	// narrowPipe is what a pipe holds until it is widened.
	narrowPipe = 64 << 10
)

// child is the operating system's side of a worker.
type child struct {
	// pid is zero for a process of the native launcher's.
	pid   int
	in    io.WriteCloser
	out   io.ReadCloser
	kill  func()
	widen func()
	// exited gives one value, once the process has been reaped.
	exited <-chan exit
}

type exit struct{ reason, stderr string }

// connect makes the pipes for the frames, and has start fill in the rest of the child.
func connect(start func(c *child, childIn, childOut *os.File) error) (*child, error) {
	childIn, in, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	out, childOut, err := os.Pipe()
	if err != nil {
		in.Close()
		return nil, err
	}
	defer childOut.Close()

	c := &child{in: in, out: out, widen: sync.OnceFunc(func() {
		quickpipe.Widen(in)
		quickpipe.Widen(out)
	})}
	if err := start(c, childIn, childOut); err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *child) close() {
	c.in.Close()
	c.out.Close()
}

func startChild(executable string, arguments []string) (*child, error) {
	return connect(func(c *child, childIn, childOut *os.File) error {
		cmd := exec.Command(executable, arguments...)
		cmd.Args[0] = os.Args[0] // the name that ps shows
		cmd.Env = workerEnvironment()
		cmd.Stdin, cmd.Stdout = childIn, childOut
		cmd.SysProcAttr = childAttributes()
		return c.run(cmd)
	})
}

func (c *child) run(cmd *exec.Cmd) error {
	var stderr head
	cmd.Stderr = &stderr
	started, exited := make(chan error), make(chan exit, 1)
	go func() {
		// Linux sends the parent-death signal when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // the state says the same
			exited <- exit{fmt.Sprintf("the plugin's process ended unexpectedly (%s)", cmd.ProcessState), strings.TrimSpace(string(stderr))}
		}
	}()
	if err := <-started; err != nil {
		return err
	}
	c.kill = func() { _ = cmd.Process.Kill() } // fails only if it has already ended
	c.pid, c.exited = cmd.Process.Pid, exited
	return nil
}

// head keeps the first maxStderr bytes written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxStderr-len(*h))]...)
	return len(p), nil
}

// fit widens the pipes at the first large message. Most plugins never see one, and a user's pipes have a quota.
func (c *child) fit(size int) {
	if size > narrowPipe && c.widen != nil {
		c.widen()
	}
}
