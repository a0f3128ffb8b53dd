package files

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/interaction"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// The kinds of grant that last only for a session. Their subject is a folder.
const (
	grantDir     permission.GrantKind = "dir"
	grantSaveDir permission.GrantKind = "save_dir"
	grantWrite   permission.GrantKind = "write"
)

// Handover is what an agent gives a plugin with a call.
type Handover struct {
	Attachments []string
	Dir         string
	SaveDir     string
	GrantOnly   bool
}

// Empty reports whether the call hands nothing over.
func (h Handover) Empty() bool {
	return len(h.Attachments) == 0 && h.Dir == "" && h.SaveDir == "" && !h.GrantOnly
}

// Cleared is a Handover that the rules, or the user, have agreed to.
type Cleared struct {
	service   *Service
	guard     *guard
	caller    permission.Caller
	session   permission.Session
	plugin    *plugin.Plugin
	holder    Holder
	grantOnly bool
	// workdir is nil unless the session has one that may be a root.
	workdir *place

	attachments []*attachment
	deposit     *Deposit
	saveDir     *place
	// forSession is what the user has just approved. Nothing of it is remembered before Hand.
	forSession []permission.Right
}

// Handed is what the plugin is given.
type Handed struct {
	// Args are set in the call's arguments.
	Args map[string]any
	// Receipt is the result of a grant_only call.
	Receipt jsontext.Value
}

// Clear checks a handover and asks what needs asking. It gives the plugin nothing.
func (s *Service) Clear(ctx context.Context, caller permission.Caller, session permission.Session, p *plugin.Plugin, handover Handover, user interaction.Audience) (*Cleared, error) {
	c := &Cleared{service: s, guard: s.guardFor(session.User), caller: caller, session: session, plugin: p, holder: HolderOf(session.User, p), grantOnly: handover.GrantOnly}
	if workdir, err := c.guard.root(session.Workdir); err == nil {
		c.workdir = &workdir
	}
	// Every check comes before the first question, so that nobody is asked about a call that must fail.
	if err := c.inspectAttachments(ctx, handover.Attachments); err != nil {
		return nil, recode(plugin.CodeAttachmentInvalid, err)
	}
	if err := c.inspectFolders(handover); err != nil {
		return nil, recode(plugin.CodeDirInvalid, err)
	}
	if err := c.clearAttachments(ctx, user); err != nil {
		return nil, recode(plugin.CodeAttachmentInvalid, err)
	}
	var err error
	if c.deposit != nil {
		err = c.clearFolder(ctx, user, c.deposit.source, interaction.TopicDir, grantDir)
	}
	if c.saveDir != nil && err == nil {
		err = c.clearFolder(ctx, user, *c.saveDir, interaction.TopicSaveDir, grantSaveDir)
	}
	if err != nil {
		return nil, recode(plugin.CodeDirInvalid, err)
	}
	return c, nil
}

func (c *Cleared) inspectFolders(handover Handover) (err error) {
	if c.grantOnly {
		return nil
	}
	if handover.Dir != "" {
		if c.deposit, err = c.guard.survey(handover.Dir); err != nil {
			return concerning(handover.Dir, err)
		}
	}
	if handover.SaveDir != "" {
		folder, err := c.guard.locateFolder(handover.SaveDir)
		c.saveDir = &folder
		return concerning(handover.SaveDir, err)
	}
	return nil
}

// inWorkdir reports whether a place comes with the working directory.
func (c *Cleared) inWorkdir(p place) bool {
	return c.workdir != nil && covers(c.workdir.path, p.path)
}

func (c *Cleared) clearFolder(ctx context.Context, user interaction.Audience, folder place, topic interaction.Topic, kind permission.GrantKind) error {
	s := c.service
	if c.inWorkdir(folder) {
		return s.requireRoot(ctx, c.session, *c.workdir, user)
	}
	right := c.holder.right(kind, folder.path)
	settled := func() bool { return s.hasFullAccess(c.session) || s.Grants.Has(right, &c.session) }
	if settled() {
		return nil
	}
	answer, err := ask(ctx, user, "A "+string(topic)+" outside the working directory", interaction.Question{
		Topic: topic, Subjects: []string{folder.path}, Timeout: patience, Settled: settled,
	})
	if answer.Choice != "" {
		c.forSession = append(c.forSession, right)
	}
	return err
}

// Hand makes the grants and tickets. The gate calls it once it has found itself still open.
func (s *Service) Hand(ctx context.Context, c *Cleared) (*Handed, error) {
	if err := s.stillHolds(c.session); err != nil && len(c.attachments) > 0 {
		return nil, recode(plugin.CodeAttachmentInvalid, err)
	} else if err = cmp.Or(err, c.verifyFolders()); err != nil {
		return nil, recode(plugin.CodeDirInvalid, err)
	}
	hashes, err := c.handAttachments(ctx)
	if err != nil {
		return nil, recode(plugin.CodeAttachmentInvalid, err)
	}
	if c.grantOnly {
		receipt, err := json.Marshal(grantReceipt{true, len(hashes), hashes,
			"The plugin can now read these. Call its tool with the hashes in args, or attach the same files again."})
		return &Handed{Receipt: receipt}, err
	}
	if len(c.forSession) > 0 {
		s.Grants.AllowForSession(&c.session, c.forSession...)
	}
	args := map[string]any{}
	if len(hashes) > 0 {
		args["attachments"] = hashes
	}
	if c.deposit != nil {
		args["dir_deposit"] = s.issueDeposit(c.holder, c.deposit)
	}
	if c.saveDir != nil {
		ticket := &SaveTicket{service: s, caller: c.caller, session: c.session, folder: *c.saveDir}
		if c.inWorkdir(*c.saveDir) {
			ticket.workdir = c.workdir
		}
		token := s.tickets.issue(c.holder, ticket)
		args["save_deposit"] = map[string]string{"token": token, "dir_name": filepath.Base(c.saveDir.path)}
	}
	return &Handed{Args: args}, nil
}

type grantReceipt struct {
	OK           bool     `json:"ok"`
	GrantedCount int      `json:"granted_count"`
	Attachments  []string `json:"attachments"`
	Guidance     string   `json:"guidance"`
}

// verifyFolders finds what was swapped while the user was being asked.
func (c *Cleared) verifyFolders() error {
	if c.deposit != nil {
		if err := c.deposit.verify(); err != nil {
			return err
		}
	}
	if c.saveDir == nil {
		return nil
	}
	folder, err := c.guard.openFolder(*c.saveDir)
	if err != nil {
		return concerning("save_dir", err)
	}
	return folder.Close()
}
