package registry

// Dev reloads the plugins under development.
type Dev struct{}
