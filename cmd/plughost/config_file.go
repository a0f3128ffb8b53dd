package main

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"plughost/server/datadir"
)

const (
	// maxConfigBytes is ten times a file that has every key with a comment.
	maxConfigBytes = 64 << 10
	// maxKeyChars is past every real key, and bounds the search for the nearest.
	maxKeyChars = 64
)

// notInFile says where the settings go that people look for in the file.
var notInFile = map[string]string{
	"data-dir":           "set --data-dir or PLUGHOST_DATA_DIR, through which every command finds the host",
	"vault-key":          "it is a secret, so set PLUGHOST_VAULT_KEY",
	"oidc-client-secret": "it is a secret, so set PLUGHOST_OIDC_CLIENT_SECRET or oidc-client-secret-file",
}

// configFile returns the absolute path of the file in force, or "". Only one that was not named may be missing.
func (t *target) configFile() (string, error) {
	path := cmp.Or(t.config, filepath.Join(t.dataDir, datadir.Config))
	if _, err := os.Lstat(path); t.config == "" && (t.dataDir == "" || errors.Is(err, fs.ErrNotExist)) {
		return "", nil
	}
	return filepath.Abs(path)
}

// configArgs hands a named file on to a command that runs in another folder.
func (t *target) configArgs() ([]string, error) {
	if t.config == "" {
		return nil, nil
	}
	path, err := t.configFile()
	return []string{"--config", path}, err
}

// fillFromFile gives each flag that the command line left alone the value of its key. It reports every faulty key.
func fillFromFile(flags *pflag.FlagSet, path string) error {
	text, err := readConfig(path)
	if err != nil {
		return fmt.Errorf("read the configuration file: %w", err)
	}
	var values map[string]any
	if err := toml.Unmarshal(text, &values); err != nil {
		if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
			line, _ := syntax.Position()
			path = fmt.Sprintf("%s:%d", path, line)
		}
		return fmt.Errorf(`%s: %w; a line is like idle-timeout = "5m" or node = 'C:\node.exe'`, path, err)
	}
	// The decoder keeps no positions, so the parser goes over the keys again.
	var parser unstable.Parser
	for parser.Reset(text); parser.NextExpression(); {
		expression := parser.Expression()
		var parts []string
		var line int
		for part := expression.Key(); part.Next(); {
			parts, line = append(parts, string(part.Node().Data)), parser.Shape(part.Node().Raw).Start.Line
		}
		key := strings.Join(parts, ".")
		if expression.Kind != unstable.KeyValue {
			return errors.Join(err, fmt.Errorf("%s:%d: the file has no sections; remove [%.64s]", path, line, key))
		}
		if fault := setFromFile(flags, key, values[key], filepath.Dir(path)); fault != nil {
			err = errors.Join(err, fmt.Errorf("%s:%d: %w", path, line, fault))
		}
	}
	return err
}

// readConfig returns UTF-8 with no byte order mark. Windows PowerShell writes UTF-16.
func readConfig(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxConfigBytes+1))
	if len(text) > maxConfigBytes {
		return nil, fmt.Errorf("%s is larger than %d KiB", path, maxConfigBytes>>10)
	}
	return text, err
}

func setFromFile(flags *pflag.FlagSet, key string, value any, folder string) error {
	flag := flags.Lookup(key)
	if flag == nil {
		return errUnknownKey(flags, key)
	}
	text, wanted := flagText(flag, value)
	if wanted != "" {
		return fmt.Errorf("%s must be %s", key, wanted)
	}
	if flag.Changed {
		return nil
	}
	if _, isFile := flag.Annotations[cobra.BashCompFilenameExt]; isFile && text != "" && !filepath.IsAbs(text) {
		text = filepath.Join(folder, text)
	}
	if err := flag.Value.Set(text); err != nil {
		return fmt.Errorf("%s: %w", key, err)
	}
	return nil
}

// flagText spells a value as the command line would, or says what the flag wants instead.
func flagText(flag *pflag.Flag, value any) (text, wanted string) {
	text = fmt.Sprint(value)
	switch kind := flag.Value.Type(); {
	case kind == "duration":
		if duration, err := time.ParseDuration(text); err != nil || duration < 0 {
			wanted = `a duration in quotes, such as "30s", "10m" or "6h"`
		}
	case kind == "bool":
		if _, ok := value.(bool); !ok {
			wanted = "true or false, without quotes"
		}
	case strings.Contains(kind, "int"):
		if _, ok := value.(int64); !ok {
			wanted = "a whole number, without quotes"
		}
	default:
		if _, ok := value.(string); !ok {
			wanted = "text in quotes"
		}
	}
	return text, wanted
}

func errUnknownKey(flags *pflag.FlagSet, key string) error {
	key = key[:min(len(key), maxKeyChars)]
	meant := strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(key), "_", "-"), "plughost-")
	if advice, known := notInFile[meant]; known {
		return fmt.Errorf("%s cannot be set in the file; %s", key, advice)
	}
	var names []string
	flags.VisitAll(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	nearest := slices.MinFunc(names, func(a, b string) int {
		return levenshtein.ComputeDistance(meant, a) - levenshtein.ComputeDistance(meant, b)
	})
	return fmt.Errorf("unknown key %q; the nearest is %q, and `plughost serve --help` lists them all", key, nearest)
}
