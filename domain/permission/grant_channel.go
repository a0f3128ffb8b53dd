package permission

// EndChannel forgets what was granted for the caller's channel, which has no record whose deletion would say so.
func (g *Grants) EndChannel(c Caller) {
	ended := Session{ID: c.Channel, TokenID: c.Token.ID}
	if g.endPassing(ended.Key()) && g.link != nil {
		channelEnded.Tell(g.link, ended.Key())
	}
}

// endPassing reports whether the session had any grants.
func (g *Grants) endPassing(sessionKey string) bool {
	g.mu.Lock()
	defer g.mu.Unlock()
	had := g.passing[sessionKey] != nil
	delete(g.passing, sessionKey)
	return had
}
