package main

import "github.com/spf13/cobra"

func paletteCommands(t *target) []*cobra.Command { return nil }
