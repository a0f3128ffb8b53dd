package registry

// Count returns how many instances, of all users, are starting, running or stopping.
func (s *Instances) Count() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.live)
}
