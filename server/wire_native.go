package server

import (
	"plughost/server/datadir"
	"plughost/server/native"
	"plughost/storage"
)

func (h *Host) wireNative() {
	s := &h.services
	data := &storage.NativeData{Dir: s.shared.Path(datadir.NativeData), Installations: s.registry.Installations, Cluster: s.clusterDB()}
	s.native = native.New(native.Config{Node: h.config.Node, Dir: s.dir, Data: data, HostFiles: h.config.hostFiles(), Log: s.log})
	s.memberFiles.Native = data
	h.onUninstall(s.native.Sweep)
}
