package postgres

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
)

// sweepUp waits for the end of its input, which comes however the test binary ends, and then leaves nothing behind.
const sweepUp = `read _
for file in "$0"/*/postmaster.pid; do
  read pid <"$file" && kill -QUIT "$pid" && for _ in $(seq 100); do [ -e "$file" ] && sleep 0.05; done
done
rm -rf "$0"`

// site is the folder of a test binary's servers.
type site struct {
	programs, dir string
	account       *syscall.SysProcAttr
	// lifeline is the input of sweepUp.
	lifeline io.Closer
}

var theSite = sync.OnceValues(func() (s *site, err error) {
	s = &site{}
	if s.programs, err = findPrograms(); err != nil {
		return nil, err
	}
	if s.dir, err = os.MkdirTemp("", "plughost-postgres-"); err != nil {
		return nil, err
	}
	if s.account, err = accountFor(s.dir); err != nil {
		return nil, err
	}
	sweeper := s.command("sh", "-c", sweepUp, s.dir)
	if s.lifeline, err = sweeper.StdinPipe(); err != nil {
		return nil, err
	}
	if err := sweeper.Start(); err != nil {
		return nil, err
	}
	password := filepath.Join(s.dir, "password")
	if err := os.WriteFile(password, []byte(Password), 0o644); err != nil {
		return nil, err
	}
	return s, s.run(filepath.Join(s.programs, "initdb"), "-D", "template", "-U", "plughost", "--pwfile", password,
		"--auth", "scram-sha-256", "--encoding", "UTF8", "--no-locale", "--no-sync")
})

// findPrograms also looks where Debian keeps them, which is not on PATH.
func findPrograms() (string, error) {
	initdb, err := exec.LookPath("initdb")
	if debian, _ := filepath.Glob("/usr/lib/postgresql/*/bin/initdb"); err != nil && len(debian) > 0 {
		initdb, err = debian[len(debian)-1], nil
	}
	if err != nil {
		return "", fmt.Errorf("PostgreSQL is not installed: %w", err)
	}
	initdb, err = filepath.EvalSymlinks(initdb)
	return filepath.Dir(initdb), err
}

func (s *site) command(program string, args ...string) *exec.Cmd {
	command := exec.Command(program, args...)
	command.Dir, command.SysProcAttr, command.Env = s.dir, s.account, []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C"}
	return command
}

func (s *site) run(program string, args ...string) error {
	if output, err := s.command(program, args...).CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", program, err, output)
	}
	return nil
}

// newDataDir copies what initdb made, in a tenth of its time.
func (s *site) newDataDir() (string, error) {
	dir, err := os.MkdirTemp(s.dir, "data-")
	if err == nil {
		err = os.Remove(dir)
	}
	if err != nil {
		return "", err
	}
	return dir, s.run("cp", "-Rp", "template", dir)
}
