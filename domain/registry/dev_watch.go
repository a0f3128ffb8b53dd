package registry

import (
	"context"
	"slices"

	"plughost/domain/plugin"
)

// devFolder is where one installation of a plugin is reloaded from.
type devFolder struct{ pluginID, installation, path string }

func folderOf(p *plugin.Plugin) devFolder { return devFolder{p.ID, p.Installation, p.DevPath} }

func (d *Dev) folders() (folders []devFolder) {
	for _, p := range d.Registry.Where(func(record *plugin.Record) bool { return record.DevPath != "" }) {
		folders = append(folders, folderOf(p))
	}
	return folders
}

// Resume watches the folder of each plugin under development, and no other. Edits made meanwhile are picked up.
func (d *Dev) Resume() {
	d.mu.Lock()
	defer d.mu.Unlock()
	var wanted []devFolder
	// A node watches none, not even those of a backup.
	if !d.closed && d.Registry.node == nil {
		wanted = d.folders()
	}
	watches := map[devFolder]context.CancelFunc{}
	for folder, stop := range d.watches {
		if slices.Contains(wanted, folder) {
			watches[folder] = stop
		} else {
			stop()
		}
	}
	for _, folder := range wanted {
		if watches[folder] == nil {
			ctx, stop := context.WithCancel(context.Background())
			watches[folder] = stop
			d.running.Go(func() { d.watch(ctx, folder) })
		}
	}
	d.watches = watches
}

func (d *Dev) watch(ctx context.Context, folder devFolder) {
	err := d.Watch(ctx, folder.path, func() {
		d.changed(ctx, folder)
		if !slices.Contains(d.folders(), folder) {
			d.Resume()
		}
	})
	d.mu.Lock()
	defer d.mu.Unlock()
	if err != nil && ctx.Err() == nil {
		// Forgotten, so that loading the folder again tries anew.
		d.watches[folder]()
		delete(d.watches, folder)
		d.report(context.WithoutCancel(ctx), d.Owner, folder, "plugin.watch.error", "Its folder is not being watched, so reload it yourself: ", err)
	}
}

// Close ends every watch, and waits for a reload under way.
func (d *Dev) Close() {
	d.mu.Lock()
	d.closed = true
	d.mu.Unlock()
	d.Resume()
	d.running.Wait()
}
