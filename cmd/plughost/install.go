package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"plughost/domain/files"
	"plughost/domain/format"
	"plughost/domain/plugin"
	"plughost/examples"
	"plughost/handlers/rest"
)

// installer sends one of the two requests of an install.
type installer func(digest string, installed *rest.PluginDetail) error

func installCommand(t *target) *cobra.Command {
	var yes, dev bool
	var options rest.InstallRequest
	command := &cobra.Command{
		Use:   "install SOURCE",
		Short: "Install or update a plugin, after showing what it may do",
		Long: "Install a plugin from a folder, a .cindy or .piplug package, or the id of a bundled example (hello, github, timer).\n" +
			"Installing the same id again is an update: credentials, settings and the enabled state are kept.",
		Args: cobra.ExactArgs(1),
		RunE: t.run(func(ctx context.Context, c *client, args []string) error {
			if err := refuseDataDir(args[0], t.dataDir); err != nil {
				return err
			}
			prepare := installerFor
			if dev {
				prepare = devInstallerFor
			}
			send, err := prepare(ctx, c, args[0], options)
			if err != nil {
				return err
			}
			err = send("", nil)
			refused, ok := errors.AsType[*refusal](err)
			if !ok || refused.failure.Review == nil {
				return err
			}
			review := refused.failure.Review
			printReview(review)
			if review.Replaces && !options.Replace {
				return fmt.Errorf("%s is installed from another source; --replace removes it, with its credentials and settings", review.ID)
			}
			if err := confirm(ctx, yes, "Install "+review.Name+"?"); err != nil {
				return err
			}
			var installed rest.PluginDetail
			if err := send(review.Digest, &installed); err != nil {
				return err
			}
			fmt.Printf("Installed %s %s.\n", installed.ID, oneLine(installed.Version))
			if dev {
				fmt.Println("It is reloaded whenever its folder changes; `plughost logs " + installed.ID + "` shows how that went.")
			}
			if installed.NeedsSetup {
				fmt.Println("Its first call will ask you to set it up, or run `plughost setup " + installed.ID + "` now.")
			}
			return loadFailure(installed)
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "agree to the review without being asked")
	command.Flags().BoolVar(&dev, "dev", false, "watch the folder, which must be on the host's machine, and reload the plugin as it changes")
	command.Flags().BoolVar(&options.Replace, "replace", false, "replace a plugin of the same id from another source, erasing its credentials")
	command.Flags().StringVar((*string)(&options.Approval), "approval", "", "allow, or ask before each call; by default what it was, or the format's default")
	return command
}

// refuseDataDir keeps the vault's key and the owner's token out of a package.
func refuseDataDir(source, dataDir string) error {
	folder, _ := filepath.Abs(source)
	data, _ := filepath.Abs(dataDir)
	if files.Within(files.RealPath(folder), files.RealPath(data)) {
		return fmt.Errorf("%s holds the host's data directory, which a plugin must not see", source)
	}
	return nil
}

// installerFor uploads what is on disk, so that a remote host is served like a local one.
func installerFor(ctx context.Context, c *client, source string, options rest.InstallRequest) (installer, error) {
	_, onDisk := os.Stat(source)
	if _, bundled := fs.Stat(examples.Files, source); onDisk != nil && bundled == nil {
		return func(digest string, installed *rest.PluginDetail) error {
			options.Example, options.Digest = source, digest
			return c.do(ctx, http.MethodPost, "/v1/plugins", options, installed)
		}, nil
	}
	pkg, opened, err := format.OpenPath(source)
	if err != nil {
		return nil, err
	}
	defer opened.Close()
	// Checked here too, since faults such as a link in a manual do not survive being archived.
	if _, _, err := format.Check(pkg, "en"); err != nil {
		return nil, err
	}
	var archive bytes.Buffer
	if err := pkg.WriteArchive(&archive); err != nil {
		return nil, err
	}
	return func(digest string, installed *rest.PluginDetail) error {
		query := url.Values{"digest": {digest}, "replace": {strconv.FormatBool(options.Replace)}, "approval": {string(options.Approval)}}
		return c.do(ctx, http.MethodPost, "/v1/packages?"+query.Encode(), bytes.NewReader(archive.Bytes()), installed)
	}, nil
}

func printReview(review *plugin.Review) {
	printHeading(review.Name, review.Version, review.ID, review.Author, review.Description)
	rows := [][]string{{"Tools", list(review.Tools)}}
	rows = append(rows, accessRows(review.Access, "")...)
	if review.ManualCount > 0 {
		rows = append(rows, []string{"Manuals", strconv.Itoa(review.ManualCount)})
	}
	signature := "none"
	if review.Signature.Signed {
		signature = fmt.Sprintf("valid, by key %s, which calls itself %q", review.Signature.KeyID, review.Signature.Publisher)
	}
	rows = append(rows, []string{"Signature", signature})
	rows = append(rows, unavailableRows(review.Unavailable)...)
	switch {
	case review.Replaces:
		rows = append(rows, []string{"Replaces", review.InstalledVersion + " from another source; its credentials and settings are erased"})
	case review.InstalledVersion != "" && review.Added.Empty():
		rows = append(rows, []string{"Updates", review.InstalledVersion + ", and asks for nothing new"})
	case review.InstalledVersion != "":
		rows = append(rows, []string{"Updates", review.InstalledVersion + ", and asks for more:"})
		rows = append(rows, accessRows(review.Added, "+ ")...)
	}
	printTable(rows)
	fmt.Println()
}
