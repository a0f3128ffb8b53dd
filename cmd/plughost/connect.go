package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"plughost/server/clientapp"
	"plughost/server/clientfile"
	"plughost/server/datadir"
)

func clientCommands(t *target) []*cobra.Command {
	return []*cobra.Command{mcpCommand(t), connectCommand(t), disconnectCommand(t), initCommand(t)}
}

// hookup is the tie between one client's file and one data directory.
type hookup struct {
	clientapp.App
	// configArgs let the bridge start a host with the configuration file that this command was given.
	configArgs []string
	dir        datadir.Dir
	endpoint   string
	// tokenName is the client's name, with a suffix for a file other than its usual one.
	tokenName string
}

func connectCommand(t *target) *cobra.Command {
	var file, endpoint string
	var printOnly, yes bool
	command := clientCommand("connect", "Add plughost to an MCP client's configuration", &file)
	command.RunE = func(command *cobra.Command, args []string) error {
		h, err := t.hookup(args[0], file)
		if err != nil {
			return err
		}
		if endpoint != "" {
			if _, err := endpointPath(endpoint, ""); err != nil {
				return err
			}
			h.endpoint = endpoint
		}
		if printOnly {
			return h.print()
		}
		if err := h.connect(command.Context(), t, yes); err != nil {
			return err
		}
		fmt.Println(h.Next)
		return nil
	}
	flags := command.Flags()
	flags.StringVar(&endpoint, "endpoint", "", endpointUsage+"; by default the one that suits the client")
	flags.BoolVar(&printOnly, "print", false, "print the entry, and change nothing")
	flags.BoolVarP(&yes, "yes", "y", false, "add the client's deny rules for the data directory without asking")
	return command
}

func disconnectCommand(t *target) *cobra.Command {
	var file string
	command := clientCommand("disconnect", "Take plughost out of an MCP client's configuration, and revoke its token", &file)
	command.RunE = func(command *cobra.Command, args []string) error {
		h, err := t.hookup(args[0], file)
		if err != nil {
			return err
		}
		return h.disconnect(command.Context(), t)
	}
	return command
}

func clientCommand(verb, short string, file *string) *cobra.Command {
	names := clientapp.Names()
	command := &cobra.Command{Use: verb + " " + strings.Join(names, "|"), Short: short, Args: cobra.ExactArgs(1), ValidArgs: names}
	command.Flags().StringVar(file, "file", "", "a file other than the client's usual one, such as a project's")
	return command
}

// hookups returns one for every client, installed or not.
func (t *target) hookups() (all []hookup, err error) {
	if t.url != "" {
		return nil, errors.New("this command is for a host on this machine; for another, add its /mcp to the client as a remote server, which signs in through " +
			"the browser, or have the client run `plughost mcp --url URL` with an agent token in PLUGHOST_TOKEN")
	}
	dir, err := datadir.At(t.dataDir)
	if err != nil {
		return nil, err
	}
	machine, err := clientapp.ThisMachine(string(dir))
	if err != nil {
		return nil, err
	}
	config, err := t.configArgs()
	if err != nil {
		return nil, err
	}
	for _, app := range clientapp.All(machine) {
		all = append(all, hookup{App: app, dir: dir, configArgs: config, endpoint: app.Endpoint(), tokenName: app.Name})
	}
	return all, nil
}

func (t *target) hookup(name, file string) (hookup, error) {
	all, err := t.hookups()
	if err != nil {
		return hookup{}, err
	}
	i := slices.IndexFunc(all, func(h hookup) bool { return h.Name == name })
	if i < 0 {
		return hookup{}, fmt.Errorf("there is no client %q; choose one of %s", name, strings.Join(clientapp.Names(), ", "))
	}
	h := all[i]
	if file == "" {
		return h, nil
	}
	if file, err = filepath.Abs(file); err != nil || file == h.File {
		return h, err
	}
	if clientfile.IsTOML(file) != clientfile.IsTOML(h.File) {
		return h, fmt.Errorf("%s reads a %s file, which %s is not", h.Title, filepath.Ext(h.File), file)
	}
	// The rules are in the user's own settings, which such a file may have nothing to do with.
	h.File, h.Allow, h.Deny = file, nil, nil
	h.tokenName = fmt.Sprintf("%s-%.4x", name, sha256.Sum256([]byte(file)))
	return h, nil
}

// asksItself reports whether the host may leave approval to the client with this token name.
func asksItself(tokenName, endpoint string) bool {
	return endpoint == directEndpoint && slices.ContainsFunc(clientapp.All(clientapp.Machine{Getenv: os.Getenv}), func(app clientapp.App) bool {
		return app.AsksPerTool && strings.HasPrefix(tokenName+"-", app.Name+"-")
	})
}

func (h hookup) token() clientToken {
	return clientToken{h.tokenName, asksItself(h.tokenName, h.endpoint)}
}

func (h hookup) setEntry(file *clientfile.File) error {
	self, err := clientapp.LastingPath()
	if err != nil {
		return err
	}
	if strings.Contains(self, string(filepath.Separator)+"go-build") {
		fmt.Fprintln(os.Stderr, "This binary was made by `go run` and will not last. Build or install it, and connect again.")
	}
	return file.Set(h.Keys(), h.Entry(self, append(clientapp.BridgeArgs(h.tokenName, h.endpoint, string(h.dir)), h.configArgs...)))
}

func (h hookup) print() error {
	file := clientfile.New(h.File)
	if err := h.setEntry(file); err != nil {
		return err
	}
	fmt.Print(file)
	return nil
}

func (h hookup) connect(ctx context.Context, t *target, yes bool) error {
	// A broken file is found before a host is started or a question asked.
	if _, err := clientfile.Open(h.File); err != nil {
		return err
	}
	owner, err := t.connectOrStart(ctx)
	if err != nil {
		return err
	}
	if _, err := editFile(h.File, h.setEntry); err != nil {
		return err
	}
	if err := h.token().renew(ctx, h.dir, owner); err != nil {
		return err
	}
	fmt.Printf("Connected %s in %s.\n", h.Title, h.File)
	return h.addRules(ctx, yes)
}

func (h hookup) disconnect(ctx context.Context, t *target) error {
	// The token goes first, so that a broken file cannot keep it alive.
	if clientapp.Exists(h.dir.Path(datadir.ClientToken(h.tokenName))) {
		owner, err := t.connectOrStart(ctx)
		if err != nil {
			return err
		}
		if err := h.token().discard(ctx, h.dir, owner); err != nil {
			return err
		}
		fmt.Printf("Revoked the token of %s.\n", h.Title)
	}
	removed, err := editFile(h.File, func(file *clientfile.File) error {
		_, err := file.Remove(h.Keys())
		return err
	})
	switch {
	case err != nil:
		return err
	case removed:
		fmt.Printf("Disconnected %s in %s.\n", h.Title, h.File)
	default:
		fmt.Printf("%s has no entry for plughost.\n", h.File)
	}
	return h.removeAllowRules()
}

// editFile reads, changes and writes in one go, since a client that is running rewrites its files.
func editFile(path string, edit func(*clientfile.File) error) (changed bool, err error) {
	file, err := clientfile.Open(path)
	if err != nil {
		return false, err
	}
	if err := edit(file); err != nil {
		return false, err
	}
	changed = file.Changed()
	backup, err := file.Save()
	if backup != "" {
		fmt.Printf("Kept a copy of %s as %s.\n", filepath.Base(path), backup)
	}
	return changed, err
}
