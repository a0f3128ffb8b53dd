package rest

import "plughost/domain/plugin"

// Launcher is the launcher of native code.
type Launcher interface {
	DataDir(user plugin.UserID, p *plugin.Plugin) (string, error)
}
