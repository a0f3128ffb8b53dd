//go:build unix

package postgres

import (
	"os"
	"syscall"
)

const nobody = 65534

// accountFor says as whom the servers in dir run, since PostgreSQL refuses root. They have process groups of their
// own, so that an interrupt from the terminal does not end the one that sweeps up.
func accountFor(dir string) (*syscall.SysProcAttr, error) {
	if os.Geteuid() != 0 {
		return &syscall.SysProcAttr{Setpgid: true}, nil
	}
	return &syscall.SysProcAttr{Setpgid: true, Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}, os.Chown(dir, nobody, nobody)
}
