package engine

import (
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// maxStderr is enough for the head of a Go panic, which is all that a worker writes there.
const maxStderr = 4 << 10

// child is the operating system's side of a worker.
type child struct {
	pid  int
	in   io.WriteCloser
	out  io.ReadCloser
	kill func()
	// exited gives one value, once the process has been reaped.
	exited <-chan exit
}

type exit struct{ status, stderr string }

func startChild(executable string, arguments []string) (*child, error) {
	childIn, in, err := newPipe()
	if err != nil {
		return nil, err
	}
	defer childIn.Close()
	out, childOut, err := newPipe()
	if err != nil {
		in.Close()
		return nil, err
	}
	defer childOut.Close()

	var stderr head
	cmd := exec.Command(executable, arguments...)
	cmd.Args[0] = os.Args[0] // the name that ps shows
	cmd.Env = workerEnvironment()
	cmd.Stdin, cmd.Stdout, cmd.Stderr = childIn, childOut, &stderr
	cmd.SysProcAttr = childAttributes()

	started, exited := make(chan error), make(chan exit, 1)
	go func() {
		// Linux sends the parent-death signal when the thread that started the child ends.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		err := cmd.Start()
		started <- err
		if err == nil {
			_ = cmd.Wait() // the state says the same
			exited <- exit{cmd.ProcessState.String(), strings.TrimSpace(string(stderr))}
		}
	}()
	if err := <-started; err != nil {
		in.Close()
		out.Close()
		return nil, err
	}
	kill := func() { _ = cmd.Process.Kill() } // fails only if it has already ended
	return &child{pid: cmd.Process.Pid, in: in, out: out, kill: kill, exited: exited}, nil
}

// head keeps the first maxStderr bytes written to it.
type head []byte

func (h *head) Write(p []byte) (int, error) {
	*h = append(*h, p[:min(len(p), maxStderr-len(*h))]...)
	return len(p), nil
}
