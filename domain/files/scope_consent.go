package files

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

	"plughost/domain/interaction"
	"plughost/domain/permission"
)

const (
	// maxOpenQuestions keeps one process from burying the user in cards; its other accesses wait their turn.
	maxOpenQuestions = 4

	// The format's rate, past which each delete is asked about.
	maxDeletes   = 50
	deleteWindow = time.Minute
)

// stillAllows fails if the access may not happen now, whatever the user has said of its path.
func (s *Scoped) stillAllows(on Occasion, mode interaction.Topic) error {
	err := cmp.Or(context.Cause(s.seat.Life), on.Permitted())
	for _, session := range on.Callers {
		if mode != modeRead {
			err = cmp.Or(err, s.service.mayWrite(session))
		}
		err = cmp.Or(err, s.service.stillHolds(session))
	}
	return err
}

// consent returns once the access is allowed: by the scope, by covered, by Full Access or by the user.
func (s *Scoped) consent(ctx context.Context, on Occasion, t target, covered bool) error {
	if err := s.stillAllows(on, t.mode); err != nil {
		return err
	}
	switch {
	case t.mode != modeRead && t.steers():
		return s.inTurn(ctx, on, t, func() error { return askToSteer(ctx, on.User, t.mode, t.path) })
	case covered || t.covers(t.relative):
		return nil
	}
	session, right := cmp.Or(on.Session, &s.callless), s.holder.right(permission.GrantKind(t.mode), filepath.Dir(t.path))
	settled := func() bool {
		return (on.Session != nil && !s.seat.Restricted.Load() && s.service.hasFullAccess(*on.Session)) || s.service.Grants.Has(right, session)
	}
	if settled() {
		return nil
	}
	return s.inTurn(ctx, on, t, func() error {
		if settled() {
			return nil
		}
		_, err := ask(ctx, on.User, "It is outside the plugin's declared scope, so it", interaction.Question{
			Topic: t.mode, Subjects: []string{t.path}, Settled: settled,
			Choices: []interaction.Choice{interaction.Once, interaction.Session, interaction.Deny},
			Accept: func(_ context.Context, answer interaction.Answer) error {
				if answer.Choice == interaction.Session {
					s.service.Grants.AllowForSession(session, right)
				}
				return nil
			},
		})
		return err
	})
}

// inTurn asks a question when there is room for it, and then checks what may have changed meanwhile.
func (s *Scoped) inTurn(ctx context.Context, on Occasion, t target, question func() error) error {
	select {
	case s.asking <- struct{}{}:
		defer func() { <-s.asking }()
	case <-ctx.Done():
		return context.Cause(ctx)
	}
	if err := question(); err != nil {
		return err
	}
	return s.stillAllows(on, t.mode)
}

// paceDelete asks about a delete past the rate. It does so under Full Access too, since it is there to stop a runaway.
func (s *Scoped) paceDelete(ctx context.Context, on Occasion, t target) error {
	s.mu.Lock()
	s.deletes = slices.DeleteFunc(s.deletes, func(at time.Time) bool { return time.Since(at) > deleteWindow })
	room := len(s.deletes) < maxDeletes
	if room {
		s.deletes = append(s.deletes, time.Now())
	}
	s.mu.Unlock()
	if room {
		return nil
	}
	return s.inTurn(ctx, on, t, func() error {
		return askOnce(ctx, on.User, "Deleting so many files within a minute", modeDelete, t.path)
	})
}
