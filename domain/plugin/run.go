package plugin

// SameRun reports whether a process of one is as good as a process of the other.
func (p *Plugin) SameRun(other *Plugin) bool {
	return p.Digest == other.Digest && p.Installation == other.Installation && p.Generation == other.Generation
}
