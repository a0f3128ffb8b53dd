package call

import (
	"cmp"
	"net/url"
	"time"

	"plughost/domain/interaction"
	"plughost/domain/permission"
)

// audience is who is asked on this call's behalf.
func (c *passage) audience() interaction.Audience {
	subject := c.subject()
	return interaction.Audience{
		Board: c.Board, User: c.session.User, Plugin: c.plugin, SessionID: c.session.ID, TokenID: c.session.TokenID, Tool: c.label(),
		Present: c.attended(), Hold: c.holdEnds(), Gone: c.Gone,
		Check: func() error {
			_, err := subject.stillAdmitted()
			return err
		},
		OnAsk: func() func() {
			return c.wait("Waiting for the user's approval", c.link(c.session.User, "", url.Values{}))
		},
	}
}

// label is what a card calls the request.
func (c *passage) label() string { return cmp.Or(c.subject().tool, string(c.Method), "grant_only") }

// attended reports whether the call waits for the user.
func (c *passage) attended() bool {
	return !c.Unattended && (c.session.Waits(c.Board.Watched) || (c.Invite != nil && c.session.Surface == permission.SurfaceAuto))
}

func (c *passage) holdEnds() time.Time {
	if c.Hold == 0 {
		return time.Time{}
	}
	return c.began.Add(c.Hold)
}

// wait tells the caller that the user is being asked, and returns what notes the end of that.
func (c *passage) wait(note, link string) (ended func()) {
	note += " at " + link
	if c.Progress != nil {
		c.Progress(note)
	}
	if c.Invite != nil {
		c.Invite(link, note)
	}
	began := time.Now()
	c.waiting.Add(1)
	return func() {
		c.waiting.Add(-1)
		c.waited += time.Since(began)
	}
}

// Waiting returns how many calls, of all users, are waiting for their user.
func (g *Gate) Waiting() int { return int(g.waiting.Load()) }
