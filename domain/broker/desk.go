package broker

// Desk holds what the capabilities of a desktop plugin need.
type Desk struct{}

// deskState is one process's share of it.
type deskState struct{}

var deskCapabilities = map[string]capability{}
