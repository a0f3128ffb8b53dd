package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/spf13/cobra"

	"plughost/domain/format/clientconfig"
	"plughost/domain/format/jsondoc"
	"plughost/domain/importer"
	"plughost/domain/plugin"
	"plughost/handlers/rest"
	"plughost/server/clientfile"
)

// maxClientFile allows for the history that Claude Code keeps beside its servers.
const maxClientFile = 64 << 20

const noGrantsUsage = "decline the files and folders that a server's configuration names"

// errSomeFailed ends an import that went as far as it could.
var errSomeFailed = errors.New("not every server is working; the causes are above")

type importOptions struct {
	yes, remove, noGrants, replace bool
	approval                       string
	only                           []string
	// nameIsGuessed keeps a server from taking the place of another that happens to have its name.
	nameIsGuessed bool
}

func importCommands(t *target) []*cobra.Command {
	var options importOptions
	command := &cobra.Command{
		Use: "import FILE...", Short: "Import the MCP servers in a client's configuration file", Args: cobra.MinimumNArgs(1),
		Long: "Import the servers of Claude Desktop, Claude Code, Cursor, VS Code or Codex. Each becomes a plugin with its values in the vault,\n" +
			"and is started once. Importing again is an update. The file is not changed without --remove.",
		Example: "  plughost import ~/.claude.json\n  plughost import .vscode/mcp.json --only github --remove",
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			err := importFiles(ctx, c, args, options)
			if err == nil || errors.Is(err, errSomeFailed) {
				advice := "A client reaches imported servers once it is connected: `plughost connect CLIENT`."
				if host, _ := c.host(ctx); host.Team {
					advice = "The imported values are yours alone. Members are asked for each, until you share it: `plughost setup ID --shared --value KEY`."
				}
				fmt.Println(advice)
			}
			return err
		}),
	}
	flags := command.Flags()
	flags.BoolVarP(&options.yes, "yes", "y", false, "agree to the review without being asked")
	flags.StringVar(&options.approval, "approval", "", "allow, or ask before each call; by default what it was, or ask")
	flags.StringArrayVar(&options.only, "only", nil, "import only the server of this name; may be repeated")
	flags.BoolVar(&options.remove, "remove", false, "take the imported entries out of the file, keeping a backup")
	flags.BoolVar(&options.noGrants, "no-grants", false, noGrantsUsage)
	flags.BoolVar(&options.replace, "replace", false, "replace plugins of the same ids from other sources, erasing their credentials")
	return []*cobra.Command{command}
}

// isClientFile tells a configuration from a package.
func isClientFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && slices.Contains(clientFileExtensions, strings.ToLower(filepath.Ext(path)))
}

var clientFileExtensions = []string{".json", ".jsonc", ".toml"}

// importFiles shows one review for all the files, asks once, imports, and prints how each server fared.
func importFiles(ctx context.Context, c *client, paths []string, options importOptions) error {
	var files []clientconfig.File
	var unread error
	for _, path := range paths {
		file, err := readClientFile(path)
		switch {
		case err == nil:
			files = append(files, file)
		case len(paths) == 1:
			return err
		default:
			fmt.Println("Skipped:", printable(err.Error()))
			unread = errSomeFailed
		}
	}
	if len(files) == 0 {
		return unread
	}
	if err := importConfigs(ctx, c, files, options); err != nil {
		return err
	}
	return unread
}

// readClientFile parses the file here too, so that a broken one is named by its place however large it is.
func readClientFile(path string) (file clientconfig.File, err error) {
	if file.Path, err = expandPath(path); err != nil {
		return file, err
	}
	text, err := jsondoc.ReadText(os.DirFS(filepath.Dir(file.Path)), filepath.Base(file.Path), maxClientFile)
	if err != nil {
		return file, fmt.Errorf("%s %w", path, err)
	}
	file.Text = string(text)
	file = file.Trimmed()
	_, err = clientconfig.Read(file, clientconfig.Surroundings{})
	return file, err
}

func importConfigs(ctx context.Context, c *client, files []clientconfig.File, options importOptions) error {
	request := rest.ImportRequest{
		Files: files, SearchPath: os.Getenv("PATH"), Only: options.only,
		Approval: plugin.Approval(options.approval), Replace: options.replace, NoGrants: options.noGrants,
	}
	err := c.do(ctx, http.MethodPost, "/v1/imports", request, nil)
	var asked struct {
		Review *importer.Review `json:"import"`
	}
	if refused, ok := errors.AsType[*refusal](err); !ok || json.Unmarshal(refused.body, &asked, lenient) != nil || asked.Review == nil {
		return err
	}
	review := asked.Review
	for _, server := range review.Servers {
		if r := server.Review; options.nameIsGuessed && r.InstalledVersion != "" && len(r.Added.Servers) > 0 {
			return fmt.Errorf("another server is installed as %[1]s; give this one a --name of its own, or --name %[1]s to put it in that one's place", r.ID)
		}
	}
	printImportReview(review, options.noGrants)
	if len(review.Servers) == 0 {
		fmt.Println("There is no server to import.")
		return failIf(len(review.Skipped) > 0)
	}
	question := "Import " + counted(len(review.Servers), "server")
	if options.remove {
		question += ", and take the entries out of the client's file"
	}
	if err := confirm(ctx, options.yes, question+"?"); err != nil {
		return err
	}
	fmt.Fprintln(os.Stderr, "Starting each server once. A first download can take a minute.")
	var result importer.Result
	request.Digest = review.Digest
	if err := c.do(ctx, http.MethodPost, "/v1/imports", request, &result); err != nil {
		return err
	}
	printOutcomes(result.Servers)
	if options.remove {
		if err := removeImported(result.Servers); err != nil {
			return err
		}
	}
	return failIf(slices.ContainsFunc(result.Servers, didNotWork) || slices.ContainsFunc(result.Skipped, func(s importer.Skipped) bool { return s.Name == "" }))
}

func failIf(failed bool) error {
	if failed {
		return errSomeFailed
	}
	return nil
}

func didNotWork(outcome importer.Outcome) bool {
	return outcome.Status == importer.Failed || outcome.Status == importer.NotImported
}

// removeImported leaves the entry of a server that did not start here: its client may still be able to run it.
func removeImported(outcomes []importer.Outcome) (err error) {
	entries := map[string][][]string{}
	for _, outcome := range outcomes {
		if didNotWork(outcome) {
			fmt.Printf("The entry of %s stays, since it does not work here yet.\n", outcome.ID)
			continue
		}
		for _, from := range outcome.From {
			entries[from.File] = append(entries[from.File], from.Keys)
		}
	}
	for _, path := range slices.Sorted(maps.Keys(entries)) {
		err = errors.Join(err, removeEntries(path, entries[path]))
	}
	return err
}

func removeEntries(path string, entries [][]string) error {
	file, err := clientfile.Open(path)
	if err != nil {
		return err
	}
	for _, keys := range entries {
		if _, err := file.Remove(keys); err != nil {
			return err
		}
	}
	backup, err := file.Save()
	if err == nil && backup != "" {
		fmt.Printf("Took %s out of %s. The backup %s still holds the keys: delete it once all works.\n", counted(len(entries), "server"), oneLine(path), oneLine(backup))
	}
	return err
}
