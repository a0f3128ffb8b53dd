package native

import (
	"encoding/json"
	"errors"
	"net"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"plughost/server/sandbox"
)

// The attempts of a probe, in the words of the report.
const (
	tryRead    = "reading other files"
	tryWrite   = "writing its package"
	tryNetwork = "connecting without a network grant"
	trySocket  = "Unix sockets"
	trySignal  = "signalling other processes"
	tryInspect = "reading other processes' environments"
	tryStart   = "starting programs"
	tryStat    = "seeing other files' sizes and dates"
	tryChmod   = "changing other files' modes and dates"
	tryLinger  = "outliving its plugin"
)

const (
	// probeHeadroom is the memory of a probe that confines itself as a worker does.
	probeHeadroom = 512 << 20
	// probePatience is far more than the fraction of a second that probes take.
	probePatience = 30 * time.Second
)

// probe is what a process is to try, on things that the doctor made for it.
type probe struct {
	Attempts                       []string
	File, Package, Address, Socket string
	// Worker has it confine itself as a JavaScript worker does.
	Worker bool
	// Idle has it do nothing for longer than the doctor waits.
	Idle bool
}

func (p probe) arguments() []string {
	encoded, _ := json.Marshal(p) // strings and booleans
	return []string{LauncherCommand, probeStep, string(encoded)}
}

// runProbe prints, for each attempt, whether the system refused it.
func runProbe(argument string) int {
	var p probe
	if json.Unmarshal([]byte(argument), &p) != nil {
		return 2
	}
	if p.Idle {
		time.Sleep(2 * probePatience)
		return 0
	}
	parent := os.Getppid()
	if p.Worker && sandbox.ConfineSelf(probeHeadroom) != nil {
		return 1
	}
	stopped := map[string]bool{}
	for _, attempt := range p.Attempts {
		stopped[attempt] = errors.Is(p.try(attempt, parent), os.ErrPermission)
	}
	if json.NewEncoder(os.Stdout).Encode(stopped) != nil {
		return 1
	}
	return 0
}

func (p probe) try(attempt string, parent int) (err error) {
	switch attempt {
	case tryRead:
		_, err = os.ReadFile(p.File)
	case tryWrite:
		err = os.Mkdir(p.Package+"/new", 0o700)
	case tryNetwork:
		_, err = net.Dial("tcp", p.Address)
	case trySocket:
		_, err = net.Dial("unix", p.Socket)
	case trySignal:
		// Signal 0 only asks whether one could be sent, which an old kernel's filter lets kill do.
		err = unix.Tgkill(parent, parent, 0)
	case tryInspect:
		_, err = os.ReadFile(procPath(parent, "environ"))
	case tryStat:
		_, err = os.Stat(p.File)
	case tryChmod:
		err = os.Chmod(p.File, 0o400)
	case tryStart, tryLinger:
		// The child holds standard output, whose end therefore shows that it has gone.
		child := exec.Command("/proc/self/exe", probe{Idle: true}.arguments()...)
		child.Stdin, child.Stdout, child.Stderr, child.SysProcAttr = os.Stdin, os.Stdout, os.Stderr, &syscall.SysProcAttr{Setsid: true}
		if err = child.Start(); err == nil && attempt == tryStart {
			err = child.Process.Kill()
		}
	}
	return err
}
