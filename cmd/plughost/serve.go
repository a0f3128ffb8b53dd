package main

import (
	"errors"
	"fmt"
	"log/slog"
	"os"

	"github.com/spf13/cobra"

	"plughost/handlers/console"
	"plughost/server"
	"plughost/server/datadir"
	"plughost/server/logfile"
	"plughost/server/logging"
	"plughost/server/masterkey"
)

func serveCommand(t *target) *cobra.Command {
	settings := newHostSettings()
	command := &cobra.Command{
		Use: "serve", Short: "Run the host", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			config, _, err := settings.load(t)
			if err != nil {
				return err
			}
			// No program that the host starts needs them.
			for _, name := range []string{variableOf("database-url"), masterkey.Variable, server.OIDCSecretVariable} {
				_ = os.Unsetenv(name)
			}
			output := logfile.Bound(os.Stderr, datadir.Dir(config.DataDir).Path(datadir.Log))
			log, err := logging.New(output, config.Log)
			if err != nil {
				return err
			}
			// What libraries print takes the same form.
			slog.SetDefault(logging.ForLibraries(log))
			host, err := server.Start(command.Context(), config, log)
			if err != nil {
				return err
			}
			server.PaceCollector()
			fmt.Println("plughost is ready at", host.URL)
			advice := "Run `plughost open` to sign in to the console."
			if config.Team() {
				advice = "People sign in there. The provider must know the redirect URI " + host.URL + console.SignInCallback
				if config.OIDC.FirstAdmins == "" {
					advice += "\nInvite an administrator with `plughost member add EMAIL --admin`."
				}
			} else if isTerminal(os.Stdout) {
				// The link is a credential, so it goes to a person and never into a log.
				if link, err := host.SignInLink(command.Context()); err == nil {
					advice = "Sign in to the console: " + link
				}
			}
			fmt.Println(advice)
			return errors.Join(host.Wait(command.Context()), host.Close())
		},
	}
	command.Flags().AddFlagSet(settings.flags)
	return command
}
