package plugin

// Finding is one thing learnt about the machine. One that is OK and has a Fix is a limit, not a fault.
type Finding struct {
	Name   string
	OK     bool
	Detail string
	Fix    string
}
