// Package files decides which of the user's files a plugin may reach, and hands them over.
package files

import (
	"context"
	"errors"
	"path/filepath"
	"sync"
	"time"

	"plughost/domain/interaction"
	"plughost/domain/media"
	"plughost/domain/permission"
	"plughost/domain/plugin"
)

// patience is how long the user has to answer a question about a handover, or to pick a folder.
const patience = 9 * time.Minute

// Service holds the rules and the tickets.
type Service struct {
	Machine   Machine
	Authority *permission.Authority
	Grants    *permission.Grants
	Media     *media.Library
	Data      DataStore
	Ledger    Ledger
	Trash     Trash

	tickets tickets
	picking sync.Map // of Holder
}

// Holder is one user's installation of a plugin: what tickets and private files belong to.
type Holder struct {
	User         plugin.UserID
	Installation string
}

// HolderOf names the user's installation of p.
func HolderOf(user plugin.UserID, p *plugin.Plugin) Holder { return Holder{user, p.Installation} }

func (h Holder) right(kind permission.GrantKind, subject string) permission.Right {
	return permission.Right{User: h.User, Installation: h.Installation, Kind: kind, Subject: subject}
}

// Within reports whether path is dir or lies below it, by their text alone.
func Within(dir, path string) bool {
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative)
}

func (s *Service) hasFullAccess(session permission.Session) bool {
	return s.Authority.Current(session).Prompting == permission.FullAccess
}

// stillHolds fails if what was decided for the session may not hold for it any more.
func (s *Service) stillHolds(decidedFor permission.Session) error {
	now := s.Authority.Current(decidedFor)
	if now.Workdir != decidedFor.Workdir || (decidedFor.Prompting == permission.FullAccess && now.Prompting != permission.FullAccess) {
		return refusal("The session's working directory or access changed meanwhile.")
	}
	return nil
}

// refusedError is a failure of this package's own rules, as against one of the gate's checks.
type refusedError struct{ cause *plugin.Error }

func (e refusedError) Error() string { return e.cause.Message }
func (e refusedError) Unwrap() error { return e.cause }

func refuse(code plugin.Code, format string, args ...any) error {
	return refusedError{plugin.Errorf(code, format, args...)}
}

func refusal(format string, args ...any) error {
	return refuse(plugin.CodePermissionDenied, format, args...)
}

func invalid(format string, args ...any) error {
	return refuse(plugin.CodeInvalidRequest, format, args...)
}

// concerning says what a refusal is about. It leaves any other error as it is.
func concerning(subject string, err error) error {
	if refused, ok := errors.AsType[refusedError](err); ok {
		return refuse(refused.cause.Code, "%.300q: %s", subject, refused.cause.Message)
	}
	return err
}

// recode gives a refusal the code that agents know. It leaves any other error as it is.
func recode(code plugin.Code, err error) error {
	if refused, ok := errors.AsType[refusedError](err); ok {
		return plugin.Errorf(code, "%s", refused.cause.Message)
	}
	return err
}

// ask asks the user about what, which starts a sentence.
func ask(ctx context.Context, user interaction.Audience, what string, q interaction.Question) (interaction.Answer, error) {
	answer, err := user.Ask(ctx, q)
	for _, no := range []error{interaction.ErrDenied, interaction.ErrUnanswered, interaction.ErrNobody, interaction.ErrHoldEnded} {
		if errors.Is(err, no) {
			return answer, refusal("%s needs the user's approval, but %v.", what, err)
		}
	}
	return answer, err
}
