package models

import (
	"context"

	"plughost/domain/cluster"
	"plughost/domain/event"
	"plughost/domain/plugin"
)

// proceedThere takes a step on the node that prepared the invocation, which alone can spend it.
const proceedThere = cluster.Question[step, stepTaken]("media.proceed")

type stepTaken struct {
	Result *ToolResult
	Image  *Image
}

// Join keeps the providers the same as on the other nodes, and lets any node serve an invocation. It comes after Load.
func (s *Service) Join(link cluster.Link) {
	s.link, s.invocations.link = link, link
	link.Follow("providers", func(ctx context.Context, write cluster.Write) error { return s.catchUp(ctx, write.User) })
	proceedThere.Answer(link, func(ctx context.Context, step step) (stepTaken, error) {
		result, err := s.proceed(ctx, step)
		if err != nil {
			return stepTaken{}, err
		}
		return stepTaken{result, result.Image}, nil
	})
}

func (s *Service) catchUp(ctx context.Context, user plugin.UserID) error {
	changed, err := s.read(ctx, user)
	for _, user := range changed {
		s.Changes.Publish(event.Change{Reason: event.Providers, User: user})
	}
	return err
}

// beginWriting waits for the turn to change the user's providers, and until memory agrees with what is stored.
func (s *Service) beginWriting(ctx context.Context, user plugin.UserID) (end func(), err error) {
	if end, err = cluster.Exclude(ctx, s.link, &s.writing, "providers", string(user)); err != nil || s.link == nil {
		return end, err
	}
	if err = s.catchUp(ctx, user); err != nil {
		end()
	}
	return end, err
}

func (s *Service) proceedOn(ctx context.Context, node cluster.Node, step step) (*ToolResult, error) {
	taken, err := proceedThere.AskDirectly(ctx, s.link, node, step)
	if err != nil {
		return nil, err
	}
	taken.Result.Image = taken.Image
	return taken.Result, nil
}
