//go:build linux && race

package e2e

// raced is set under the race detector, whose own memory fits no cap and grows with each goroutine.
const raced = true
