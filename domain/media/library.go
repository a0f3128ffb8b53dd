// Package media keeps images, videos and sounds by their hash, and knows which plugin may read which.
package media

import (
	"context"
	"io"
	"strings"

	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// URLPrefix, with a Blob's hash and extension, is how agents, plugins and cards name media.
const URLPrefix = "cindy-media://blobs/"

const (
	// MaxSize is the largest blob: the most that one call may attach.
	MaxSize = 1 << 30
	// Capacity bounds the store. Past it, old media gives way.
	Capacity = 4 * MaxSize
	// maxGallery keeps a gallery's listing a small reply.
	maxGallery = 1000
)

// ErrNotFound is the one answer for media that does not exist or that the asker may not read.
var ErrNotFound = plugin.Errorf(plugin.CodeNotFound, "There is no such media.")

// Blob is stored media.
type Blob struct {
	Hash string
	// Ext has its dot.
	Ext       string
	MediaType string
	Size      int64
	// Private marks a file from outside a working directory: each plugin needs the user's approval to be given it.
	Private bool
}

// URL names the blob.
func (b Blob) URL() string { return URLPrefix + b.Hash + b.Ext }

// Claim says why a plugin may read a blob. A higher claim replaces a lower one. The values are stored.
type Claim int

// The claims.
const (
	NoClaim Claim = iota
	// Approved holds for as long as the user's grant does.
	Approved
	Handed
	Produced
)

// Reader is a plugin's claim to a blob.
type Reader struct {
	Installation string
	Claim        Claim
	Caption      string
}

// Exhibit is media that a plugin produced.
type Exhibit struct {
	Blob
	Caption string
}

// Store keeps blobs, each for its user, within Capacity. Readers go with their installation.
type Store interface {
	// Save fills in the blob's hash and size. It keeps nothing if content fails. producer may be nil.
	Save(ctx context.Context, user plugin.UserID, blob Blob, content io.Reader, producer *Reader) (Blob, error)
	AddReader(ctx context.Context, user plugin.UserID, hash string, reader Reader) error
	// Find returns the blob with that installation's claim to it, or ErrNotFound.
	Find(ctx context.Context, user plugin.UserID, installation, hash string) (Blob, Claim, error)
	// Holders returns the ids of the plugins with a claim to the blob.
	Holders(ctx context.Context, user plugin.UserID, hash string) ([]string, error)
	// Content returns ErrNotFound if the blob has given way meanwhile.
	Content(blob Blob) (io.ReadSeekCloser, error)
	// Delete forgets the user's blob, with every claim to it, in one transaction with the audit entry.
	Delete(ctx context.Context, user plugin.UserID, hash string, audit plugin.AuditEntry) error
	// Gallery lists the newest first.
	Gallery(ctx context.Context, user plugin.UserID, installation string, limit int) ([]Exhibit, error)
}

// Library is the store.
type Library struct {
	Store  Store
	Grants *permission.Grants
}

// Put stores media for the user. Its bytes decide its type: declaredType, which may be empty, only words a refusal.
func (l *Library) Put(ctx context.Context, user plugin.UserID, content io.Reader, declaredType string) (Blob, error) {
	return l.save(ctx, user, content, declaredType, false, nil)
}

// PutPrivate is Put for a Private blob. Bytes that were also stored otherwise are not private.
func (l *Library) PutPrivate(ctx context.Context, user plugin.UserID, content io.Reader) (Blob, error) {
	return l.save(ctx, user, content, "", true, nil)
}

// Produce is Put for media that a plugin made or fetched: it may read it, and it joins its gallery.
func (l *Library) Produce(ctx context.Context, user plugin.UserID, p *plugin.Plugin, content io.Reader, declaredType, caption string) (Blob, error) {
	return l.save(ctx, user, content, declaredType, false, &Reader{p.Installation, Produced, caption})
}

func (l *Library) save(ctx context.Context, user plugin.UserID, content io.Reader, declaredType string, private bool, producer *Reader) (Blob, error) {
	blob, whole, err := Sniff(content, declaredType)
	if err != nil {
		return Blob{}, err
	}
	blob.Private = private
	tooLarge := plugin.Errorf(plugin.CodeTooLarge, "Media may be at most %d MiB.", MaxSize>>20)
	return l.Store.Save(ctx, user, blob, Limit(whole, MaxSize, tooLarge), producer)
}

// Share lets a plugin read the user's blob.
func (l *Library) Share(ctx context.Context, user plugin.UserID, p *plugin.Plugin, blob Blob, claim Claim) error {
	return l.Store.AddReader(ctx, user, blob.Hash, Reader{Installation: p.Installation, Claim: claim})
}

// Approval is the user's lasting consent to a plugin being given the media with that hash.
func Approval(user plugin.UserID, p *plugin.Plugin, hash string) permission.Right {
	return permission.Right{User: user, Installation: p.Installation, Kind: permission.GrantAttachment, Subject: hash}
}

// Find is Open without the bytes.
func (l *Library) Find(ctx context.Context, user plugin.UserID, p *plugin.Plugin, reference string) (Blob, error) {
	name := strings.TrimPrefix(reference, URLPrefix)
	hash, _, named := strings.Cut(name, ".")
	var installation string
	if p != nil {
		installation = p.Installation
	}
	blob, claim, err := l.Store.Find(ctx, user, installation, hash)
	switch {
	case err != nil:
		return Blob{}, err
	case named && name != blob.Hash+blob.Ext:
		return Blob{}, ErrNotFound
	case p != nil && (claim == NoClaim || (claim == Approved && !l.Grants.Has(Approval(user, p, hash), nil))):
		return Blob{}, ErrNotFound
	}
	return blob, nil
}

// Open opens the user's media by its hash, its name or its URL; with a plugin, only what that plugin may read. Otherwise it is NOT_FOUND.
func (l *Library) Open(ctx context.Context, user plugin.UserID, p *plugin.Plugin, reference string) (Blob, io.ReadSeekCloser, error) {
	blob, err := l.Find(ctx, user, p, reference)
	if err != nil {
		return Blob{}, nil, err
	}
	content, err := l.Store.Content(blob)
	return blob, content, err
}

// Delete erases the user's media by its hash, its name or its URL.
func (l *Library) Delete(ctx context.Context, user plugin.UserID, reference string) error {
	blob, err := l.Find(ctx, user, nil, reference)
	if err != nil {
		return err
	}
	return l.Store.Delete(ctx, user, blob.Hash, plugin.Audited(ctx, user, "media.delete", "", blob.Hash))
}

// Gallery lists what a plugin produced, newest first.
func (l *Library) Gallery(ctx context.Context, user plugin.UserID, p *plugin.Plugin) ([]Exhibit, error) {
	return l.Store.Gallery(ctx, user, p.Installation, maxGallery)
}
