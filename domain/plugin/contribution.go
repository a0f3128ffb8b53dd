package plugin

import "github.com/go-json-experiment/json/jsontext"

// Command is an entry of the command palette.
type Command struct {
	ID       string   `json:"id"`
	Title    string   `json:"title"`
	Category string   `json:"category,omitzero"`
	Keywords []string `json:"keywords,omitempty"`
}

// Theme is a style sheet for the console.
type Theme struct {
	ID    string
	Label string
	Path  string
	// Base is "light" or "dark".
	Base string
}

// View is a page that a plugin docks in the console.
type View struct {
	Page
	ID    string
	Icon  string
	Order int
}

// Service is background work that runs while its plugin is loaded.
type Service struct {
	ID          string
	Label       string
	AutoRestart bool
}

// Setting declares one of a plugin's own settings, with its type.
type Setting struct {
	Key         string `json:"key"`
	Title       string `json:"title"`
	Description string `json:"description,omitzero"`
	// Type is string, number, boolean, json, select or shortcut.
	Type    string          `json:"type"`
	Default jsontext.Value  `json:"default,omitzero"`
	Options []SettingOption `json:"enum,omitempty"`
	// Command is what a shortcut runs.
	Command string `json:"command,omitzero"`
}

// SettingOption is one value of a select setting.
type SettingOption struct {
	Label string         `json:"label"`
	Value jsontext.Value `json:"value"`
}

// Topics declares what a plugin may say and hear on the bus.
type Topics struct {
	Publish   []string
	Subscribe []string
}

// FileScope says where a plugin may read, write or delete without asking.
type FileScope struct {
	// Mode is read, write or delete.
	Mode string `json:"mode"`
	// Root is workspace or userSelected.
	Root  string   `json:"root"`
	Globs []string `json:"scope"`
	// Own lets the plugin delete what it wrote.
	Own bool `json:"own,omitzero"`
}
