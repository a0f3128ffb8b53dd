package files

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"hash"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"plughost/domain/interaction"
	"plughost/domain/media"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// The format's limits on one call's attachments.
const (
	maxAttachments     = 4
	maxGrantedAtOnce   = 32
	maxAttachmentBytes = media.MaxSize
)

type attachment struct {
	// named is the agent's word for it.
	named string
	// file is nil for media that is already stored.
	file *place
	// blob is Private if the user has a say.
	blob media.Blob
	// approved is set when the user has just said yes.
	approved bool
}

func (c *Cleared) inspectAttachments(ctx context.Context, references []string) error {
	switch {
	case c.grantOnly && (len(references) == 0 || len(references) > maxGrantedAtOnce):
		return invalid("grant_only needs 1 to %d attachments.", maxGrantedAtOnce)
	case !c.grantOnly && len(references) > maxAttachments:
		return invalid("A call takes at most %d attachments; grant_only hands over up to %d.", maxAttachments, maxGrantedAtOnce)
	}
	var total int64
	for _, reference := range references {
		a, err := c.findAttachment(ctx, reference)
		if err != nil {
			return concerning(reference, err)
		}
		if total += a.blob.Size; total > maxAttachmentBytes {
			return invalid("The attachments are larger than %d MiB in all.", maxAttachmentBytes>>20)
		}
		c.attachments = append(c.attachments, a)
	}
	for _, a := range c.attachments {
		if err := c.identify(a); err != nil {
			return concerning(a.named, err)
		}
	}
	return nil
}

func (c *Cleared) findAttachment(ctx context.Context, reference string) (*attachment, error) {
	if strings.HasPrefix(reference, media.URLPrefix) {
		blob, err := c.service.Media.Find(ctx, c.holder.User, nil, reference)
		if err == nil {
			err = c.service.Media.CheckCeiling(ctx, c.caller.Token, blob)
		}
		if errors.Is(err, media.ErrNotFound) {
			err = invalid("%v", err)
		}
		return &attachment{named: reference, blob: blob}, err
	}
	if !filepath.IsAbs(reference) {
		return nil, invalid("An attachment must be an absolute path or start with %s.", media.URLPrefix)
	}
	file, err := c.guard.locate(reference)
	if err != nil {
		return nil, err
	}
	if file.info.IsDir() {
		return nil, invalid("It is a folder, which goes in dir.")
	}
	return &attachment{named: reference, file: &file, blob: media.Blob{Size: file.info.Size(), Private: !c.inWorkdir(file)}}, nil
}

// identify checks a file's type and takes its hash, which is what an approval is for.
func (c *Cleared) identify(a *attachment) error {
	if a.file == nil {
		return nil
	}
	file, err := c.guard.openFile(*a.file)
	if err != nil {
		return err
	}
	defer file.Close()
	_, whole, err := media.Sniff(io.LimitReader(file, a.blob.Size), "")
	if err != nil {
		// Not its type: the user has not let anyone know anything of this file.
		return invalid("It is not a supported image, video or sound. Other files go in dir.")
	}
	digest := sha256.New()
	_, err = io.Copy(digest, whole)
	a.blob.Hash = hex.EncodeToString(digest.Sum(nil))
	return plainly(err)
}

func (c *Cleared) approval(a *attachment) permission.Right {
	return media.Approval(c.holder.User, c.plugin, a.blob.Hash)
}

func (c *Cleared) clearAttachments(ctx context.Context, user interaction.Audience) error {
	s := c.service
	if slices.ContainsFunc(c.attachments, func(a *attachment) bool { return a.file != nil && !a.blob.Private }) {
		if err := s.requireRoot(ctx, c.session, *c.workdir, user); err != nil {
			return err
		}
	}
	needsApproval := func(a *attachment) bool { return a.blob.Private && !s.Grants.Has(c.approval(a), nil) }
	var asked []*attachment
	var shown []string
	for _, a := range c.attachments {
		if needsApproval(a) {
			asked, shown = append(asked, a), append(shown, a.shown())
		}
	}
	settled := func() bool { return s.hasFullAccess(c.session) || !slices.ContainsFunc(asked, needsApproval) }
	if settled() {
		return nil
	}
	answer, err := ask(ctx, user, "An attachment from outside the working directory", interaction.Question{
		Topic: interaction.TopicAttachments, Subjects: shown, Timeout: patience, Settled: settled,
	})
	for _, a := range asked {
		a.approved = answer.Choice != ""
	}
	return err
}

func (a *attachment) shown() string {
	if a.file == nil {
		return a.blob.URL()
	}
	return a.file.path
}

// handAttachments stores every file before the plugin may read any.
func (c *Cleared) handAttachments(ctx context.Context) (hashes []string, err error) {
	s := c.service
	var approvals []permission.Right
	for _, a := range c.attachments {
		if err := c.store(ctx, a); err != nil {
			return nil, concerning(a.named, err)
		}
		if a.approved {
			approvals = append(approvals, c.approval(a))
		}
	}
	if len(approvals) > 0 {
		if err := s.Grants.Allow(ctx, c.plugin.ID, approvals...); err != nil {
			return nil, err
		}
	}
	for _, a := range c.attachments {
		claim := media.Handed
		if a.blob.Private && (!s.hasFullAccess(c.session) || s.Grants.Has(c.approval(a), nil)) {
			claim = media.Approved
		}
		if err := s.Media.Share(ctx, c.holder.User, c.plugin, a.blob, claim); err != nil {
			return nil, err
		}
		hashes = append(hashes, a.blob.Hash)
	}
	return hashes, nil
}

func (c *Cleared) store(ctx context.Context, a *attachment) error {
	if a.file == nil {
		return nil
	}
	file, err := c.guard.openFile(*a.file)
	if err != nil {
		return err
	}
	defer file.Close()
	content := &verified{Reader: io.LimitReader(file, a.blob.Size), digest: sha256.New(), hash: a.blob.Hash}
	if a.blob.Private {
		_, err = c.service.Media.PutPrivate(ctx, c.holder.User, content)
	} else {
		_, err = c.service.Media.Put(ctx, c.holder.User, content, "")
	}
	if plugin.CodeOf(err) == plugin.CodeUnsupported {
		return errChanged
	}
	return err
}

// verified fails at its end unless it had that hash. A file's time can be set back; its hash cannot.
type verified struct {
	io.Reader
	digest hash.Hash
	hash   string
}

func (v *verified) Read(p []byte) (int, error) {
	n, err := v.Reader.Read(p)
	v.digest.Write(p[:n])
	if errors.Is(err, io.EOF) && hex.EncodeToString(v.digest.Sum(nil)) != v.hash {
		return 0, errChanged
	}
	return n, err
}
