package main

import "os"

// relayInput returns the standard input as it is: an inherited pipe cannot be polled.
func relayInput() (stdin *os.File, restore func()) { return os.Stdin, func() {} }
