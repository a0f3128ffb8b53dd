package files

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"plughost/domain/interaction"
	"plughost/domain/plugin"
)

// maxListed is as many folders as a picker can usefully show.
const maxListed = 1000

// Picked is the folder that the user chose.
type Picked struct {
	Name    string     `json:"name"`
	Path    string     `json:"path,omitzero"`
	Deposit *DirTicket `json:"dir_deposit,omitzero"`
}

// Pick asks the user for a folder, and with deposit makes a dir ticket of it.
func (s *Service) Pick(ctx context.Context, holder Holder, title string, deposit bool, user interaction.Audience) (*Picked, error) {
	var folder place
	var contents *Deposit
	err := s.askForFolder(ctx, holder, title, user, func(g *guard, path string) (err error) {
		if folder, err = g.locateFolder(path); err == nil && deposit {
			contents, err = g.survey(folder.path)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	picked := &Picked{Name: filepath.Base(folder.path), Path: folder.path}
	if deposit {
		picked.Deposit = s.issueDeposit(holder, contents)
	}
	return picked, nil
}

// askForFolder shows the picker. An answer that take refuses leaves the card open.
func (s *Service) askForFolder(ctx context.Context, holder Holder, title string, user interaction.Audience, take func(g *guard, path string) error) error {
	if s.guardFor(holder.User).isClosed() {
		return errMember
	}
	if _, busy := s.picking.LoadOrStore(holder, true); busy {
		return plugin.Errorf(plugin.CodeBusy, "The plugin's last picker is still open.")
	}
	defer s.picking.Delete(holder)
	_, err := user.Ask(ctx, interaction.Question{
		Topic: interaction.TopicPick, Text: title, Timeout: patience,
		Accept: func(_ context.Context, answer interaction.Answer) error {
			return recode(plugin.CodeInvalidRequest, concerning(answer.Value, take(s.guardFor(holder.User), answer.Value)))
		},
	})
	switch {
	case errors.Is(err, interaction.ErrDenied), errors.Is(err, interaction.ErrUnanswered):
		return plugin.Errorf(plugin.CodeCancelled, "No folder was picked: %v.", err)
	case errors.Is(err, interaction.ErrNobody), errors.Is(err, interaction.ErrHoldEnded):
		return plugin.Errorf(plugin.CodeNotAvailable, "No folder was picked: %v.", err)
	}
	return err
}

// Listing is a folder's folders, by their absolute paths.
type Listing struct {
	Path string
	// Parent is empty at the top of a volume.
	Parent    string
	Folders   []string
	Truncated bool
}

// ListFolders lists, for the owner's picker, a folder or else the home directory. It leaves out what is protected.
func (s *Service) ListFolders(user plugin.UserID, path string) (Listing, error) {
	listing, err := s.guardFor(user).list(cmp.Or(path, s.Machine.Home))
	if errors.Is(err, errMember) {
		return listing, err
	}
	return listing, concerning(cmp.Or(path, s.Machine.Home), err)
}

func (g *guard) list(path string) (Listing, error) {
	found, err := g.locateFolder(path)
	if err != nil {
		return Listing{}, err
	}
	folder, err := g.openFolder(found)
	if err != nil {
		return Listing{}, err
	}
	defer folder.Close()
	names, err := readNames(folder, maxEntriesSeen)
	slices.Sort(names)
	listing := Listing{Path: found.path, Truncated: len(names) == maxEntriesSeen}
	if parent := filepath.Dir(found.path); parent != found.path {
		listing.Parent = parent
	}
	for _, name := range names {
		entry := filepath.Join(found.path, name)
		if info, err := os.Stat(entry); err != nil || !info.IsDir() || g.forbids(place{entry, info}) {
			continue
		}
		if len(listing.Folders) == maxListed {
			listing.Truncated = true
			break
		}
		listing.Folders = append(listing.Folders, entry)
	}
	return listing, err
}
