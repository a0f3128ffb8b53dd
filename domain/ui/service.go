// Package ui holds what plugins show the user: notices, badges, previews and result cards.
package ui

// Service holds what is showing.
type Service struct{}
