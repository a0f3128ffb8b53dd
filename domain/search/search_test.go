package search

import (
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func titlesFound(t *testing.T, entries []Entry, q Query) (titles []string) {
	t.Helper()
	q.Limit = len(entries)
	best, _, err := NewIndex(entries).Search(q)
	if err != nil {
		t.Fatal(err)
	}
	for _, at := range best {
		titles = append(titles, entries[at].Title)
	}
	return titles
}

func TestWhatAQueryForgives(t *testing.T) {
	for title, c := range map[string]struct{ finds, misses string }{
		"Créer un Résumé":     {"creer|RESUME|résumé créer|re\u0301sume\u0301|ｒｅｓｕｍｅ|sume|cur", "resume lettre|zz"},
		"Open Settings: User": {"user open|settings,user|setings|setitn|settinggs|opne|oper|opening|opensettings|osu", "opxx|?!|setnigz"},
		"saveNote_v2":         {"save note|savenote|note|save-note|v2", "v3"},
		"Straße Łódź":         {"strasse|lodz", "street"},
		"Открыть файл":        {"ОТКРЫТЬ|открвть|отркыть|фаил", "закрыть"},
		"Port 8080":           {"8080|808", "8081"},
		"打开文件夹":               {"文件|文件夹打开|dakai|dkwjj|wenjian|wjj|dakaiwenj|da kai|dkwenjian|打开 wenjian", "打开窗口|guanbi|kd"},
		"重启 Git 过滤器":          {"chongqi|cq|chongqigit|guolv|guolu|git过滤", "qichong"},
		"ノートを開く":              {"ノート|ﾉｰﾄ|開く", "メモ"},
	} {
		for want, queries := range map[bool]string{true: c.finds, false: c.misses} {
			for query := range strings.SplitSeq(queries, "|") {
				if found := titlesFound(t, []Entry{{Title: title}}, Query{Text: query}) != nil; found != want {
					t.Errorf("%q finds %q: %v", query, title, found)
				}
			}
		}
	}
}

func TestCloserMatchesComeFirstAndRecentUseOrdersEquals(t *testing.T) {
	entries := []Entry{
		{Title: "Vote"}, {Title: "Described", Description: "Has notes."}, {Title: "Footnote"}, {Title: "Tagged", Keywords: []string{"note"}},
		{Title: "Notebook"}, {Title: "Delete note"}, {Title: "Note list"}, {Title: "Note"}, {Title: "Unrelated"},
	}
	want := []string{"Note", "Note list", "Delete note", "Notebook", "Tagged", "Footnote", "Described", "Vote"}
	if got := titlesFound(t, entries, Query{Text: "note"}); !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
	want[1], want[2] = want[2], want[1]
	if got := titlesFound(t, entries, Query{Text: "note", Recent: []int{0, 8, 5}}); !slices.Equal(got, want) {
		t.Errorf("after use, got %q", got)
	}
}

func TestASentenceFindsTheEntryWithItsRareWords(t *testing.T) {
	entries := []Entry{
		{Title: "list_issues", Description: "List the issues of a repository."},
		{Title: "create_issue", Description: "Open a new issue in a repository."},
		{Title: "create_page", Description: "Create a page in the wiki."},
		{Title: "web", Description: "搜索网页并返回摘要。"},
	}
	for query, want := range map[string]string{"I want to create an issue in the repo": "create_issue", "帮我搜索一下网页": "web"} {
		if got := titlesFound(t, entries, Query{Text: query, AnyWord: true}); len(got) == 0 || got[0] != want {
			t.Errorf("%q gives %q", query, got)
		}
	}
}

func TestAnyTitleFindsItselfAndALimitOnlyCutsTheList(t *testing.T) {
	text := rapid.OneOf(rapid.StringN(0, 30, 200), rapid.StringOfN(rapid.RuneFrom([]rune("abAé1 _打开重ー\u0301")), 0, 70, -1))
	rapid.Check(t, func(t *rapid.T) {
		entries := rapid.SliceOfN(rapid.Map(text, func(title string) Entry { return Entry{Title: title} }), 1, 20).Draw(t, "entries")
		index := NewIndex(entries)
		q := Query{Text: entries[0].Title, Limit: len(entries), AnyWord: rapid.Bool().Draw(t, "any"), Allow: func(i int) bool { return i%3 != 1 }}
		all, total, err := index.Search(q)
		if err != nil || total != len(all) || (len(split(q.Text)) > 0 && !slices.Contains(all, 0)) || slices.Contains(all, 1) {
			t.Fatalf("got %v of %d, %v", all, total, err)
		}
		q.Limit = 2
		if few, _, _ := index.Search(q); !slices.Equal(few, all[:min(2, total)]) {
			t.Fatalf("%v does not start %v", few, all)
		}
	})
}
