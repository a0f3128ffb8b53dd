package permission

// EndChannel forgets what was granted for the caller's channel, which has no record whose deletion would say so.
func (g *Grants) EndChannel(c Caller) {
	ended := Session{ID: c.Channel, TokenID: c.Token.ID}
	g.mu.Lock()
	defer g.mu.Unlock()
	delete(g.passing, ended.Key())
}
