//go:build linux && !amd64

package sandbox

func addOlderCalls(map[uint32]func(caller) error) {}
