package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"filippo.io/age"
	"github.com/spf13/cobra"

	"plughost/domain/files"
	"plughost/server/backup"
	"plughost/server/masterkey"
	"plughost/storage"
)

const (
	// Not a flag, since any user of the machine can read a command line.
	passphraseVariable = "PLUGHOST_BACKUP_PASSPHRASE"
	// minPassphrase is in characters. Whoever has the file can guess at it for as long as they like.
	minPassphrase = 12
	// maxNotes keeps a plugin with a million odd files from filling the terminal.
	maxNotes = 50
)

func dataCommands(t *target) []*cobra.Command {
	return []*cobra.Command{backupCommand(t), restoreCommand(t), keyCommand(t)}
}

func backupCommand(t *target) *cobra.Command {
	var publicKeys []string
	var replace bool
	var settings *hostSettings
	command := &cobra.Command{
		Use: "backup FILE", Short: "Write the plugins, credentials and data to one encrypted file", Args: cobra.ExactArgs(1),
		Long: "Write the plugins, credentials and data to one encrypted file. The host may be running.\n" +
			"The passphrase is asked for, or read from " + passphraseVariable + ".",
		RunE: func(command *cobra.Command, args []string) error {
			ctx := command.Context()
			keeper, err := t.keeper()
			if err != nil {
				return err
			}
			source := backup.Source{Dir: keeper.Dir, Version: version(), Note: printNotes()}
			if source.Cluster, err = settings.cluster(t, keeper.Dir); err != nil {
				return err
			}
			if err := checkBackupFile(args[0], source, replace); err != nil {
				return err
			}
			var key masterkey.Key
			where, lack := string(keeper.Dir), "has no database"
			if source.Cluster == nil {
				key, err = keeper.Find(ctx)
			} else {
				where, lack = source.Cluster.Database.String(), "is empty"
				key, err = masterkey.FindOfCluster(ctx, source.Cluster.Database, keeper.Given)
			}
			if errors.Is(err, storage.ErrNoDatabase) {
				return fmt.Errorf("there is nothing to back up: %s %s", where, lack)
			} else if err != nil {
				return err
			}
			source.Key = key.Bytes
			recipients, err := backupRecipients(ctx, publicKeys)
			if err != nil {
				return err
			}
			if err := source.Save(ctx, args[0], recipients...); err != nil {
				return fmt.Errorf("no backup was written: %w", err)
			}
			fmt.Printf("Backed up %s to %s.\n", where, args[0])
			return nil
		},
	}
	settings = clusterSettings(command)
	command.Flags().StringArrayVar(&publicKeys, "recipient", nil, "encrypt to this age public key, and not with a passphrase; repeat it for several")
	command.Flags().BoolVar(&replace, "replace", false, "replace FILE if it exists")
	return command
}

func checkBackupFile(name string, source backup.Source, replace bool) error {
	path, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	folder := files.RealPath(filepath.Dir(path))
	if files.Within(files.RealPath(string(source.Dir)), folder) {
		return fmt.Errorf("%s lies in the data directory; keep a backup elsewhere", name)
	}
	if source.Cluster != nil && files.Within(files.RealPath(string(source.Cluster.Shared)), folder) {
		return fmt.Errorf("%s lies in the shared directory; keep a backup elsewhere", name)
	}
	if info, err := os.Lstat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is not a regular file; name the file to write", name)
	} else if err == nil && !replace {
		return fmt.Errorf("%s exists; choose another name, or pass --replace", name)
	}
	_, err = os.Stat(filepath.Dir(path))
	return err
}

func backupRecipients(ctx context.Context, publicKeys []string) ([]age.Recipient, error) {
	if len(publicKeys) > 0 {
		recipients, err := age.ParseRecipients(strings.NewReader(strings.Join(publicKeys, "\n")))
		if err != nil {
			// The parser's error may quote a private key that was given by mistake.
			return nil, errors.New("--recipient takes an age public key, which begins with age1")
		}
		return recipients, nil
	}
	phrase, typed, err := passphrase(ctx, "Passphrase for the backup:", "--recipient")
	if err != nil {
		return nil, err
	}
	if utf8.RuneCountInString(phrase) < minPassphrase {
		return nil, fmt.Errorf("the passphrase guards every credential, and needs at least %d characters", minPassphrase)
	}
	if typed {
		if again, err := newInput().askSecret(ctx, "The same again:"); err != nil {
			return nil, err
		} else if again != phrase {
			return nil, errors.New("the two passphrases differ")
		}
	}
	recipient, err := age.NewScryptRecipient(phrase)
	return []age.Recipient{recipient}, err
}

// passphrase has no space at its ends, wherever it comes from, so that one that was set can be typed.
func passphrase(ctx context.Context, prompt, alternative string) (phrase string, typed bool, err error) {
	if phrase = strings.TrimSpace(os.Getenv(passphraseVariable)); phrase != "" {
		return phrase, false, nil
	}
	if !isTerminal(os.Stdin) {
		return "", false, fmt.Errorf("there is no terminal to ask for the passphrase in; set %s, or pass %s", passphraseVariable, alternative)
	}
	phrase, err = newInput().askSecret(ctx, prompt)
	return phrase, true, err
}

func printNotes() func(string) {
	count := 0
	return func(note string) {
		if count++; count <= maxNotes {
			fmt.Fprintln(os.Stderr, printable(note))
		} else if count == maxNotes+1 {
			fmt.Fprintln(os.Stderr, "Further notes are not shown.")
		}
	}
}

func restoreCommand(t *target) *cobra.Command {
	var identityFile, place string
	var settings *hostSettings
	command := &cobra.Command{
		Use: "restore FILE", Short: "Fill an empty data directory or PostgreSQL database from a backup", Args: cobra.ExactArgs(1),
		Long: "Fill an empty data directory from a backup or, with --database-url, an empty database and shared directory.\n" +
			"The passphrase is asked for, or read from " + passphraseVariable + ".",
		RunE: func(command *cobra.Command, args []string) error {
			keeper, err := t.keeper()
			if err != nil {
				return err
			}
			destination := backup.Destination{Keeper: keeper, Place: masterkey.Place(place), Note: printNotes()}
			cluster, err := settings.cluster(t, keeper.Dir)
			if err != nil {
				return err
			}
			restore, where := destination.Restore, string(keeper.Dir)
			if cluster != nil {
				claimed, err := cluster.Claim(command.Context(), destination)
				if err != nil {
					return err
				}
				defer claimed.Close()
				restore, where = claimed.Restore, fmt.Sprintf("%s and %s", cluster.Database, cluster.Shared)
			} else if err := destination.CheckEmpty(); err != nil {
				return err
			}
			file, err := os.Open(args[0])
			if err != nil {
				return err
			}
			defer file.Close()
			identities, err := restoreIdentities(command.Context(), identityFile)
			if err != nil {
				return err
			}
			done, err := restore(command.Context(), file, identities...)
			if err != nil {
				return fmt.Errorf("nothing was restored: %w", err)
			}
			reportDamaged(done)
			fmt.Printf("Restored %s. Its master key is in %s.\n", where, done.Key.Where)
			return nil
		},
	}
	settings = clusterSettings(command)
	command.Flags().StringVar(&identityFile, "identity", "", "decrypt with the age private keys in this file, and not with a passphrase")
	command.Flags().StringVar(&place, "key-store", "", "where the master key goes, if not the system's default: file or keychain")
	return command
}

func restoreIdentities(ctx context.Context, path string) ([]age.Identity, error) {
	if path == "" {
		phrase, _, err := passphrase(ctx, "Passphrase of the backup:", "--identity")
		if err != nil {
			return nil, err
		}
		identity, err := age.NewScryptIdentity(phrase)
		return []age.Identity{identity}, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	identities, err := age.ParseIdentities(file)
	if err != nil {
		return nil, fmt.Errorf("%s does not hold age private keys, as age-keygen writes them", path)
	}
	return identities, nil
}
