package models

import "sync"

// ownPlaces holds the places of the requesters that have a request under way. The zero value is ready.
type ownPlaces struct {
	mu sync.Mutex
	of map[requesterKey]*sharedPlaces
}

type sharedPlaces struct {
	places   chan struct{}
	requests int
}

func (o *ownPlaces) join(key requesterKey) (places chan struct{}, leave func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.of == nil {
		o.of = map[requesterKey]*sharedPlaces{}
	}
	shared := o.of[key]
	if shared == nil {
		shared = &sharedPlaces{places: make(chan struct{}, maxRequestsEach)}
		o.of[key] = shared
	}
	shared.requests++
	return shared.places, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if shared.requests--; shared.requests == 0 {
			delete(o.of, key)
		}
	}
}
