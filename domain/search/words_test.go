package search

import (
	"reflect"
	"testing"
	"unicode"
	"unicode/utf8"
)

func TestTheShortcutsForCommonCharactersAgreeWithUnicode(t *testing.T) {
	for r := range rune(unicode.MaxRune + 1) {
		if kindOf(r) != kindByTables(r) {
			t.Fatalf("%U is of kind %d, and %d by the tables", r, kindOf(r), kindByTables(r))
		}
	}
	for r := range rune(utf8.RuneSelf) {
		// The added letter takes a text off the path for ASCII.
		if text := "a" + string(r); bare(text)+"中" != bare(text+"中") || fold(text)+"中" != fold(text+"中") {
			t.Errorf("%q is read otherwise beside Chinese", text)
		}
	}
}

func TestAnIndexIsReusedOnlyForEqualEntries(t *testing.T) {
	for field := range reflect.TypeFor[Entry]().Fields() {
		var indexer Indexer
		first := indexer.Index([]Entry{{Title: "one"}})
		if indexer.Index([]Entry{{Title: "one"}}) != first {
			t.Fatal("equal entries were indexed again")
		}
		changed, text := Entry{Title: "one"}, any("two")
		if field.Type.Kind() == reflect.Slice {
			text = []string{"two"}
		}
		reflect.ValueOf(&changed).Elem().FieldByIndex(field.Index).Set(reflect.ValueOf(text))
		if _, total, err := indexer.Index([]Entry{changed}).Search(Query{Text: "two", Limit: 1}); total != 1 || err != nil {
			t.Errorf("a change to %s was not found: %v", field.Name, err)
		}
	}
}
