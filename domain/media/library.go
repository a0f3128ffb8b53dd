// Package media keeps images, videos and sounds by their hash, and knows which plugin may read which.
package media

import (
	"context"
	"io"

	"plughost/domain/plugin"
)

// URLPrefix, with a Blob's hash and extension, is how agents, plugins and cards name media.
const URLPrefix = "cindy-media://blobs/"

// Blob is stored media.
type Blob struct {
	Hash string
	// Ext has its dot.
	Ext       string
	MediaType string
	Size      int64
}

// URL names the blob.
func (b Blob) URL() string { return URLPrefix + b.Hash + b.Ext }

// Library is the store.
type Library struct{}

// Put stores media for the user. declaredType may be empty or generic.
func (l *Library) Put(ctx context.Context, user plugin.UserID, content io.Reader, declaredType string) (Blob, error) {
	return Blob{}, plugin.Errorf(plugin.CodeUnsupported, "This host stores no media.")
}

// Produce is Put for media that a plugin made or fetched: it may read it, and it joins its gallery.
func (l *Library) Produce(ctx context.Context, user plugin.UserID, p *plugin.Plugin, content io.Reader, declaredType, caption string) (Blob, error) {
	return Blob{}, plugin.Errorf(plugin.CodeUnsupported, "This host stores no media.")
}

// Open opens the user's media by its hash, its name or its URL; with a plugin, only what that plugin may read. Otherwise it is NOT_FOUND.
func (l *Library) Open(ctx context.Context, user plugin.UserID, p *plugin.Plugin, reference string) (Blob, io.ReadSeekCloser, error) {
	return Blob{}, nil, plugin.Errorf(plugin.CodeNotFound, "There is no such media.")
}
