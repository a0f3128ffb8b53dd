package server

import (
	"context"
	"sync"

	"plughost/domain/event"
	"plughost/domain/plugin"
)

// onUninstall runs sweep after each uninstall: at once on a personal install, and in the background on a node,
// where the files of a thousand members would hold up every other change.
func (h *Host) onUninstall(sweep func()) {
	s := &h.services
	var sweeping sync.WaitGroup
	h.onClose(sweeping.Wait)
	s.changes.Subscribe(func(change event.Change) {
		switch {
		case change.Reason != event.Uninstall:
		case s.link == nil:
			sweep()
		default:
			sweeping.Go(sweep)
		}
	})
}

// eraseFilesOf follows the end of a removed member's last process on this node.
func (s *services) eraseFilesOf(user plugin.UserID) {
	s.noteErasure(s.memberFiles.Erase(context.Background(), user))
}

func (s *services) noteErasure(err error) {
	if err != nil {
		s.log.Error("could not erase all files of a removed member; the next start tries again", "error", err)
	}
}
