package registry

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// ServiceState says what a background service is doing.
type ServiceState string

// The states of a service.
const (
	ServiceStarting ServiceState = "starting"
	ServiceRunning  ServiceState = "running"
	ServiceStopped  ServiceState = "stopped"
	ServiceFailed   ServiceState = "failed"
)

// ServiceStatus is how one background service is doing.
type ServiceStatus struct {
	PluginID  string       `json:"pluginId"`
	ServiceID string       `json:"serviceId"`
	Label     string       `json:"label"`
	State     ServiceState `json:"state"`
	Restarts  int          `json:"restarts"`
	Message   string       `json:"message,omitempty"`
	// UpdatedAt is in milliseconds since 1970, and 0 for a service that has not been started.
	UpdatedAt int64 `json:"updatedAt"`

	// overran keeps a service whose start hangs from taking every new process down with it.
	overran bool
}

// Services lists the services of the enabled plugins, by plugin, on whichever node they run.
func (s *Instances) Services(ctx context.Context, user plugin.UserID) []ServiceStatus {
	list := s.servicesHere(user)
	for _, theirs := range slices.Concat(askServices.Gather(ctx, s.link(), user)...) {
		at := slices.IndexFunc(list, func(ours ServiceStatus) bool {
			return ours.PluginID == theirs.PluginID && ours.ServiceID == theirs.ServiceID
		})
		if at >= 0 && theirs.UpdatedAt > list[at].UpdatedAt {
			list[at] = theirs
		}
	}
	return list
}

func (s *Instances) servicesHere(user plugin.UserID) (list []ServiceStatus) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, p := range s.Registry.List() {
		if !p.Enabled {
			continue
		}
		place := s.slots[slotKey{user: user, pluginID: p.ID}]
		for _, service := range p.Manifest.Services {
			status := ServiceStatus{State: ServiceStopped}
			switch {
			case !p.May(plugin.PermissionServices):
				status.Message = fmt.Sprintf("The plugin does not hold %s.", plugin.PermissionServices)
			case place != nil && place.services[service.ID].State != "":
				status = place.services[service.ID]
			case s.Sharing == nil:
			case s.Sharing.duties[pluginKey{user, p.ID}] == nil:
				status.Message = "It starts when you first use the plugin."
			default:
				status = ServiceStatus{State: ServiceStarting, Message: "It is waiting for a node that has room for it, or until none can still be running it."}
			}
			status.PluginID, status.ServiceID, status.Label = p.ID, service.ID, service.Label
			list = append(list, status)
		}
	}
	return list
}

// services returns those that this process is to run.
func (i *Instance) services() []plugin.Service {
	if i.key.workspace != "" || i.seat.Server != nil || !i.plugin.May(plugin.PermissionServices) {
		return nil
	}
	return i.plugin.Manifest.Services
}

// startServices starts them one by one, and returns those that run. One that fails leaves the others alone.
func (i *Instance) startServices() (running []plugin.Service) {
	budget := i.owner.Budgets.Hook
	for _, service := range i.services() {
		if !i.report(service, ServiceStatus{State: ServiceStarting}) {
			continue
		}
		err := i.ask(i.life, methodCall(plugin.MethodStartService, serviceArguments(service)), budget)
		switch _, exited := errors.AsType[*plugin.ExitError](err); {
		case err == nil:
			running = append(running, service)
			i.report(service, ServiceStatus{State: ServiceRunning})
		case exited || i.life.Err() != nil:
			return running
		case errors.Is(err, errOverrun):
			i.report(service, ServiceStatus{State: ServiceFailed, Message: fmt.Sprintf("It did not start within %s.", budget), overran: true})
			i.abort()
		default:
			i.note("The service %s did not start: %v", service.ID, err)
			i.report(service, ServiceStatus{State: ServiceFailed, Message: err.Error()})
		}
	}
	return running
}

// report records a service's status, unless the process has been replaced or the service is not to be started again.
func (i *Instance) report(service plugin.Service, status ServiceStatus) (recorded bool) {
	i.owner.mu.Lock()
	defer i.owner.mu.Unlock()
	if i.slot.current != i || i.slot.services[service.ID].overran {
		return false
	}
	i.owner.setService(i.slot, service, status)
	return true
}

// setService runs under s.mu.
func (s *Instances) setService(place *slot, service plugin.Service, status ServiceStatus) {
	if place.services == nil {
		place.services = map[string]ServiceStatus{}
	}
	status.Restarts, status.UpdatedAt = place.restarts, time.Now().UnixMilli()
	place.services[service.ID] = status
	s.Hub.PluginChanged(place.key.user, place.key.pluginID, event.Service)
}

func serviceArguments(service plugin.Service) jsontext.Value {
	args, _ := json.Marshal(map[string]string{"id": service.ID}) // a manifest's ids are valid text
	return args
}
