package clientfile

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
	"github.com/tailscale/hujson"
)

type tomlSyntax struct{}

func decodeTOML(text string) (document map[string]any, err error) {
	err = toml.Unmarshal([]byte(text), &document)
	if broken, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := broken.Position()
		err = fmt.Errorf("line %d, column %d: %s", line, column, strings.TrimPrefix(broken.Error(), "toml: "))
	}
	return document, err
}

func (tomlSyntax) check(text string) error {
	_, err := decodeTOML(text)
	return err
}

func (tomlSyntax) get(text string, keys []string, into any) (bool, error) {
	document, err := decodeTOML(text)
	var value any = document
	for _, key := range keys {
		table, _ := value.(map[string]any)
		if value = table[key]; value == nil {
			return false, err
		}
	}
	encoded, err := json.Marshal(value)
	if err != nil {
		return true, err
	}
	return true, json.Unmarshal(encoded, into)
}

// definition is a table under a header, from there to its last pair, or one pair.
type definition struct {
	keys       []string
	start, end int
	header     bool
	inline     bool // a pair between braces
	opening    int  // where the brace is, if the value is an inline table
}

// definitionsOf lists a valid text's definitions in order, each before those inside it.
func definitionsOf(text string) (all []definition) {
	var addPair func(node *unstable.Node, table []string, inline bool)
	addPair = func(node *unstable.Node, table []string, inline bool) {
		keys, start, end := keyOf(node)
		pair := definition{keys: slices.Concat(table, keys), start: start, end: int(node.Raw.Offset + node.Raw.Length), inline: inline}
		if node.Value().Kind != unstable.InlineTable {
			all = append(all, pair)
			return
		}
		pair.opening = end + strings.IndexByte(text[end:], '{')
		all = append(all, pair)
		for children := node.Value().Children(); children.Next(); {
			addPair(children.Node(), pair.keys, true)
		}
	}
	var parser unstable.Parser
	parser.Reset([]byte(text))
	for table := -1; parser.NextExpression(); {
		node := parser.Expression()
		switch {
		case node.Kind != unstable.KeyValue:
			keys, start, end := keyOf(node)
			table, all = len(all), append(all, definition{keys: keys, start: start, end: end, header: true})
		case table < 0:
			addPair(node, nil, false)
		default:
			addPair(node, all[table].keys, false)
			all[table].end = int(node.Raw.Offset + node.Raw.Length)
		}
	}
	return all
}

func keyOf(node *unstable.Node) (keys []string, start, end int) {
	for parts := node.Key(); parts.Next(); {
		part := parts.Node()
		if keys == nil {
			start = int(part.Raw.Offset)
		}
		keys, end = append(keys, string(part.Data)), int(part.Raw.Offset+part.Raw.Length)
	}
	return keys, start, end
}

func hasPrefix(keys, prefix []string) bool {
	return len(keys) >= len(prefix) && slices.Equal(keys[:len(prefix)], prefix)
}

// cutTOML takes out all that defines keys, and returns where its first table was, or -1.
func cutTOML(text string, keys []string) (string, int) {
	for place := -1; ; {
		all := definitionsOf(text)
		i := slices.IndexFunc(all, func(d definition) bool { return hasPrefix(d.keys, keys) })
		if i < 0 {
			return text, place
		}
		gone := all[i]
		if gone.inline {
			text = cutInline(text, gone)
			continue
		}
		before := text[:lineStart(text, gone.start)]
		_, after, _ := strings.Cut(text[gone.end:], "\n")
		if newline := newlineOf(text); gone.header && strings.HasSuffix(before, newline+newline) {
			before = strings.TrimSuffix(before, newline)
		}
		if gone.header && (place < 0 || place > len(before)) {
			place = len(before)
		}
		text = before + after
	}
}

// cutInline leaves the comma before a last pair only where a line break, which needs TOML 1.1, shows that it may stay.
func cutInline(text string, pair definition) string {
	before := strings.TrimRight(text[:pair.start], " \t")
	after, comma := strings.CutPrefix(strings.TrimLeft(text[pair.end:], " \t"), ",")
	if comma {
		return before + after
	}
	return strings.TrimSuffix(before, ",") + text[pair.end:]
}

// checkTables refuses keys that lead through a list of tables, where a header would name its last item.
func checkTables(text string, keys []string) error {
	table, err := decodeTOML(text)
	for i, key := range keys[:len(keys)-1] {
		if _, isList := table[key].([]any); isList {
			return fmt.Errorf("%s is a list, not a table", dotted(keys[:i+1]))
		}
		table, _ = table[key].(map[string]any)
	}
	return err
}

func (tomlSyntax) remove(text string, keys []string) (string, error) {
	if err := checkTables(text, keys); err != nil {
		return "", err
	}
	text, _ = cutTOML(text, keys)
	return text, nil
}

func (tomlSyntax) set(text string, keys []string, value any) (string, error) {
	if err := checkTables(text, keys); err != nil {
		return "", err
	}
	newline := newlineOf(text)
	text, place := cutTOML(text, keys)
	for _, outer := range slices.Backward(definitionsOf(text)) {
		if outer.opening > 0 && hasPrefix(keys, outer.keys) {
			return setInline(text, outer, keys[len(outer.keys):], value)
		}
	}
	body, err := encodeTOML(value)
	if place < 0 {
		place = len(text)
	}
	before := text[:place]
	if before != "" {
		if !strings.HasSuffix(before, "\n") {
			before += newline
		}
		before += newline
	}
	return before + strings.ReplaceAll("["+dotted(keys)+"]\n"+body, "\n", newline) + text[place:], err
}

// setInline adds to an inline table, which no header may extend.
func setInline(text string, table definition, keys []string, value any) (string, error) {
	pair, err := encodeTOML(nest(keys, value))
	pair, after := " "+strings.TrimSpace(pair), text[table.opening+1:]
	if !strings.HasPrefix(strings.TrimLeft(after, space), "}") {
		pair += ","
	}
	return text[:table.opening+1] + pair + after, err
}

func encodeTOML(table any) (string, error) {
	var encoded strings.Builder
	err := toml.NewEncoder(&encoded).SetTablesInline(true).Encode(table)
	return encoded.String(), err
}

var bareKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Za-z0-9_-]+$`) })

func dotted(keys []string) string {
	parts := slices.Clone(keys)
	for i, key := range keys {
		if !bareKey().MatchString(key) {
			parts[i] = string(hujson.String(key))
		}
	}
	return strings.Join(parts, ".")
}
