package main

import (
	"cmp"
	"fmt"
	"strings"

	"plughost/domain/plugin"
)

func printHeading(name, version, id, author, description string) {
	heading := fmt.Sprintf("%s %s (%s)", name, version, id)
	if author != "" {
		heading += " by " + author
	}
	fmt.Println(oneLine(heading))
	if description != "" {
		fmt.Println(oneLine(description))
	}
	fmt.Println()
}

func list[T ~string](items []T) string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = string(item)
	}
	return cmp.Or(strings.Join(texts, ", "), "none")
}

func accessRows(access plugin.Access, prefix string) (rows [][]string) {
	if len(access.Permissions) > 0 {
		rows = append(rows, []string{prefix + "Permissions", list(access.Permissions)})
	}
	if len(access.Hosts) > 0 {
		rows = append(rows, []string{prefix + "Hosts", list(access.Hosts)})
	}
	for _, c := range access.Credentials {
		rows = append(rows, []string{prefix + "Credential", c.Label + ": " + describeDestination(c.Destination)})
		if len(c.Scopes) > 0 {
			rows = append(rows, []string{prefix + "Scopes", list(c.Scopes)})
		}
	}
	return rows
}

func describeDestination(d plugin.Destination) string {
	switch {
	case d.NativeCode:
		return "given to the plugin's own code"
	case len(d.Hosts) == 0:
		return "sent only to the hosts that you add"
	case d.SignInHost != "":
		return "you sign in at " + d.SignInHost + "; sent only to " + list(d.Hosts)
	default:
		return "sent only to " + list(d.Hosts)
	}
}

func unavailableRows(unavailable []plugin.Unavailable) (rows [][]string) {
	for _, u := range unavailable {
		rows = append(rows, []string{"Unavailable", u.Name + ": " + u.Reason})
	}
	return rows
}
