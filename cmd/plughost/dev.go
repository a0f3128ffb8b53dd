package main

import "github.com/spf13/cobra"

func devCommands(t *target) []*cobra.Command { return nil }
