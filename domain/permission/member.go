package permission

import "plughost/domain/plugin"

// IsAdmin reports whether the user may change what everyone shares, and name things on the server.
func (a *Authority) IsAdmin(user plugin.UserID) bool { return user == plugin.LocalUser }
