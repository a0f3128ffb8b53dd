package registry

// ServiceStatus is how one background service is doing.
type ServiceStatus struct{}
