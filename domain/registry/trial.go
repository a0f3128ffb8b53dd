package registry

import (
	"context"
	"errors"
	"fmt"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// trial is the wait for an update's new version to start. Its outcome is set before over is closed.
type trial struct {
	over chan struct{}
	kept *plugin.Plugin
	err  error
}

// change runs switchOver under r.writing, and then waits, without the lock, for the verdict on what that put on trial.
func (r *Registry) change(ctx context.Context, switchOver func() (*plugin.Plugin, *trial, error)) (*plugin.Plugin, error) {
	for {
		p, pending, err := func() (*plugin.Plugin, *trial, error) {
			r.writing.Lock()
			defer r.endWriting()
			return switchOver()
		}()
		if pending == nil {
			return p, err
		}
		select {
		case <-pending.over:
		case <-ctx.Done(): // The verdict is reached all the same.
			return nil, context.Cause(ctx)
		}
		if !errors.Is(err, errOnTrial) {
			return pending.kept, pending.err
		}
	}
}

// errOnTrial comes with the trial of an earlier update. The change is tried again once that is over.
var errOnTrial = errors.New("an earlier update is on trial")

// beginTrial runs under r.writing. If the host is stopping, its next start undoes the update.
func (r *Registry) beginTrial(ctx context.Context, install Install, p *plugin.Plugin, places []Place) (*trial, error) {
	ctx = context.WithoutCancel(ctx)
	t := &trial{over: make(chan struct{})}
	begun := r.instances.supervise(func() {
		defer close(t.over)
		failure := r.instances.try(ctx, install.User, p, places)
		r.writing.Lock()
		defer r.endWriting()
		delete(r.trials, p.Installation)
		t.kept, t.err = r.judge(ctx, install, p, failure)
	})
	if !begun {
		return nil, errStopping
	}
	r.trials[p.Installation] = t
	return t, nil
}

// judge keeps the update or undoes it, under r.writing.
func (r *Registry) judge(ctx context.Context, install Install, tried *plugin.Plugin, failure error) (*plugin.Plugin, error) {
	current, _ := r.Get(tried.ID)
	switch {
	case current == nil || current.Installation != tried.Installation:
		return nil, errNothingToDo
	case errors.Is(failure, errStopping):
		return nil, failure
	}
	defer r.sweep()
	next := *current
	if failure == nil {
		next.Previous, next.Trial = &next.Trial.Replaced, nil
		err := r.commit(ctx, &next, event.Policy, plugin.Audited(ctx, install.User, "plugin.loaded", next.ID, next.Version))
		if err != nil {
			r.abandonTrial(current)
		}
		return &next, err
	}
	next.UndoTrial()
	if install.Reason != event.Rollback {
		next.RejectedVersion = tried.Version
	}
	restored := r.open(next.Record)
	restored.Generation = current.Generation + 1
	audit := plugin.Audited(ctx, install.User, "plugin."+string(event.Rollback), next.ID, next.Version)
	audit.Outcome = string(plugin.CodeLoadFailed)
	if err := r.commit(ctx, restored, event.Rollback, audit); err != nil {
		r.abandonTrial(current)
		return nil, err
	}
	return nil, plugin.Errorf(plugin.CodeLoadFailed, "Version %s of %s did not start, so %s is back in its place. %v",
		tried.Version, tried.ID, restored.Version, failure)
}

// abandonTrial goes back when no verdict can be stored, since that is what the stored record means at the next start.
func (r *Registry) abandonTrial(tried *plugin.Plugin) {
	record := tried.Record
	record.UndoTrial()
	restored := r.open(record)
	restored.Generation = tried.Generation + 1
	r.publish(restored.ID, restored, event.Rollback)
}

// undoInterrupted takes back the updates whose verdict the host did not live to reach.
func (r *Registry) undoInterrupted(ctx context.Context, records []plugin.Record) (err error) {
	for i := range records {
		record := &records[i]
		if record.Trial == nil {
			continue
		}
		r.Log.Warn("an interrupted update was undone", "plugin", record.ID, "version", record.Version)
		record.UndoTrial()
		audit := plugin.Audited(ctx, plugin.LocalUser, "plugin."+string(event.Rollback), record.ID, record.Version)
		if record.Revision, err = r.Repo.SavePlugin(ctx, *record, audit); err != nil {
			return fmt.Errorf("undo the interrupted update of %s: %w", record.ID, err)
		}
	}
	return nil
}
