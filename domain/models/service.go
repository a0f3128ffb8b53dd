// Package models keeps the model providers that the owner has configured, and serves requests with them.
package models

import "plughost/domain/plugin"

// Service holds the providers.
type Service struct{}

// Readiness implements setup.Models. Every call asks it, so it only reads memory.
func (s *Service) Readiness(user plugin.UserID, kinds []plugin.ModelKind) (plugin.ItemState, int64) {
	return plugin.Missing, 0
}
