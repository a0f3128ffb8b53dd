package vm

import (
	"time"

	"modernc.org/libc"
	lib "modernc.org/libquickjs"
)

// SetDeadline sets the time past which scripts are stopped by an exception that they cannot catch.
func (v *VM) SetDeadline(deadline time.Time) { v.deadline = deadline }

// Overdue reports whether a script was ever stopped by the deadline.
func (v *VM) Overdue() bool { return v.overdue }

// Exhausted reports whether an allocation of the script's ever failed. The engine may then have
// lost a promise reaction without a word, so the realm is not to be trusted with more work.
func (v *VM) Exhausted() bool { return v.exhausted }

// Halted reports whether the VM is overdue or exhausted. Either is final.
func (v *VM) Halted() bool { return v.overdue || v.exhausted }

func (v *VM) watchDeadline() {
	lib.XJS_SetInterruptHandler(v.tls, v.runtime, callback(v, func(*libc.TLS, uintptr, uintptr) int32 {
		if !v.deadline.IsZero() && time.Until(v.deadline) < 0 {
			v.overdue = true
		}
		return libc.Bool32(v.Halted())
	}), 0)
}
