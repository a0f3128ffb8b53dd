package registry

import (
	"cmp"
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
			if err := r.beginWriting(ctx); err != nil {
				return nil, nil, err
			}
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

// trialOf returns the trial that the plugin is on, on any node, or nil. It runs under r.writing.
func (r *Registry) trialOf(p *plugin.Plugin) *trial {
	if p == nil {
		return nil
	}
	return cmp.Or(r.trials[p.Installation], r.node.watchTrial(&p.Record))
}

// onTrial reports whether current still awaits the verdict on the update that made tried.
func onTrial(current, tried *plugin.Record) bool {
	return current != nil && current.Trial != nil && current.Installation == tried.Installation && current.UpdatedAt.Equal(tried.UpdatedAt)
}

// beginTrial stores the update, under r.writing. If the host is stopping, its next start or another node undoes it.
func (r *Registry) beginTrial(ctx context.Context, install Install, p *plugin.Plugin, reason event.Reason, places []Place) (_ *trial, err error) {
	release, err := r.node.claimTrial(ctx, &p.Record)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			release()
		}
	}()
	if err := r.save(ctx, install.User, p, reason); err != nil {
		return nil, err
	}
	ctx = context.WithoutCancel(ctx)
	t := &trial{over: make(chan struct{})}
	begun := r.instances.supervise(func() {
		defer close(t.over)
		defer release()
		failure := r.instances.try(ctx, install.User, p, places)
		if t.err = r.beginWriting(ctx); t.err == nil {
			defer r.endWriting()
			t.kept, t.err = r.judge(ctx, install, p, failure)
		} else {
			r.writing.Lock()
			defer r.writing.Unlock()
		}
		delete(r.trials, p.Installation)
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
	case !onTrial(&current.Record, &tried.Record):
		return nil, plugin.Errorf(plugin.CodeNotAvailable, "This node lost touch with the others during the update of %s, so they undid it.", tried.ID)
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
	restored := r.restored(current.Record)
	if install.Reason != event.Rollback {
		restored.RejectedVersion = tried.Version
	}
	audit := plugin.Audited(ctx, install.User, "plugin."+string(event.Rollback), restored.ID, restored.Version)
	audit.Outcome = string(plugin.CodeLoadFailed)
	if err := r.commit(ctx, restored, event.Rollback, audit); err != nil {
		r.abandonTrial(current)
		return nil, err
	}
	return nil, plugin.Errorf(plugin.CodeLoadFailed, "Version %s of %s did not start, so %s is back in its place. %v",
		tried.Version, tried.ID, restored.Version, failure)
}

// restored returns the plugin as it is once its update is undone.
func (r *Registry) restored(tried plugin.Record) *plugin.Plugin {
	tried.UndoTrial()
	tried.Generation++
	return r.open(tried)
}

// abandonTrial goes back when no verdict can be stored, since that is what the stored record means at the next start.
// A node keeps to what is stored, until it or another can store the way back.
func (r *Registry) abandonTrial(tried *plugin.Plugin) {
	if r.node != nil {
		return
	}
	_ = r.store(func() error {
		r.publish(tried.ID, r.restored(tried.Record), event.Rollback)
		return nil
	})
}

// undoInterrupted takes back the updates whose verdict the host, or their node, did not live to reach.
func (r *Registry) undoInterrupted(ctx context.Context, records []plugin.Record) (err error) {
	for i, record := range records {
		if record.Trial == nil || r.node.awaitsVerdict(ctx, &record) {
			continue
		}
		audit := r.noteInterrupted(ctx, &record)
		record.UndoTrial()
		switch record.Revision, err = r.Repo.SavePlugin(ctx, record, audit); {
		case err == nil:
			records[i] = record
		case !errors.Is(err, ErrOvertaken): // What another node has stored instead is read before this one serves.
			return fmt.Errorf("undo the interrupted update of %s: %w", record.ID, err)
		}
	}
	return nil
}

func (r *Registry) noteInterrupted(ctx context.Context, tried *plugin.Record) plugin.AuditEntry {
	r.Log.Warn("an interrupted update was undone", "plugin", tried.ID, "version", tried.Version)
	return plugin.Audited(ctx, plugin.LocalUser, "plugin."+string(event.Rollback), tried.ID, tried.Trial.Replaced.Version)
}
