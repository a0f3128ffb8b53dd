package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"

	"golang.org/x/sys/unix"
)

const (
	probeCommand = "probe"
	headroom     = 512 << 20
)

// probes each try one thing in a child. They get a file and a loopback address of the test's own.
var probes = map[string]func(file, address string) error{
	"read":   func(file, _ string) error { _, err := os.ReadFile(file); return err },
	"create": func(file, _ string) error { return os.WriteFile(file+".new", nil, 0o600) },
	"stat":   func(file, _ string) error { _, err := os.Stat(file); return err },
	"connect": func(_, address string) error {
		_, err := net.Dial("tcp", address)
		return err
	},
	"spawn": func(string, string) error {
		child, err := os.StartProcess(os.Args[0], []string{os.Args[0], "-test.run=^$"}, &os.ProcAttr{})
		if err == nil {
			_, err = child.Wait()
		}
		return err
	},
	"exec": func(string, string) error {
		return unix.Exec(os.Args[0], []string{os.Args[0], probeCommand, "threads", "free", "", ""}, nil)
	},
	// Signal 0 only asks whether a signal could be sent.
	"kill":   func(string, string) error { return unix.Kill(parent, 0) },
	"tgkill": func(string, string) error { return unix.Tgkill(parent, parent, 0) },
	"memory": func(string, string) error {
		_, err := unix.Mmap(-1, 0, 2*headroom, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
		return err
	},
	"threads": func(string, string) error {
		const threads = 12
		var locked sync.WaitGroup
		locked.Add(threads)
		for range threads {
			go func() {
				runtime.LockOSThread()
				locked.Done()
				locked.Wait()
			}()
		}
		locked.Wait()
		runtime.GC()
		return unix.Tgkill(os.Getpid(), os.Getpid(), 0)
	},
}

var parent = os.Getppid()

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == probeCommand {
		fmt.Print(probe(os.Args[2], os.Args[3] == "confined", os.Args[4], os.Args[5]))
		return
	}
	m.Run()
}

func probe(name string, confined bool, file, address string) string {
	if confined {
		if err := ConfineSelf(headroom); err != nil {
			return err.Error()
		}
	}
	switch err := probes[name](file, address); {
	case err == nil:
		return "allowed"
	case errors.Is(err, os.ErrPermission), errors.Is(err, unix.ENOMEM):
		return "refused"
	default:
		return err.Error()
	}
}

func TestConfineSelf(t *testing.T) {
	file := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(file, []byte("x"), 0o600); err != nil {
		t.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })

	for name := range probes {
		// Each probe also runs free, which shows that only the confinement stops it.
		for _, mode := range []string{"free", "confined"} {
			t.Run(name+"/"+mode, func(t *testing.T) {
				t.Parallel()
				want := "refused"
				if mode == "free" || name == "threads" {
					want = "allowed"
				}
				got, err := exec.Command(os.Args[0], probeCommand, name, mode, file, listener.Addr().String()).CombinedOutput()
				if string(got) != want || err != nil {
					t.Errorf("got %q, %v; want %s", got, err, want)
				}
			})
		}
	}
}
