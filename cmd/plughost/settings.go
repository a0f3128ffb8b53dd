package main

import "github.com/spf13/cobra"

func settingsCommands(t *target) []*cobra.Command { return nil }
