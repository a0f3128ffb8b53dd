package main

import "github.com/spf13/cobra"

func nativeCommands(t *target) []*cobra.Command { return nil }
