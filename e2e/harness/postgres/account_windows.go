package postgres

import "syscall"

func accountFor(string) (*syscall.SysProcAttr, error) { return nil, nil }
