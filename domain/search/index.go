// Package search ranks short texts for a typed query. It forgives case, accents, punctuation, word
// order and a typo in each word, and finds Chinese by substring, pinyin and pinyin initials.
package search

import (
	"slices"
	"strings"
	"sync"
)

// Entry is one thing to find. Its fields count for less in this order.
type Entry struct {
	Title string
	// OtherTitles, such as translations, count as much as Title.
	OtherTitles []string
	Keywords    []string
	// Context says where the entry belongs, as a category or a plugin's name does.
	Context []string
	// Description is not searched by pinyin or initials.
	Description       string
	OtherDescriptions []string
	// ID counts as a description does, and as a title if it is the whole query.
	ID string
}

const (
	weightTitle       = 1.0
	weightKeyword     = 0.7
	weightContext     = 0.55
	weightDescription = 0.4
)

// maxIndexed is how many bytes of one text are searched. It bounds what a wordy author costs every query.
const maxIndexed = 1024

// Index is immutable, so any number of searches may run at once.
type Index struct {
	// titles are folded, and have nothing between their words.
	titles []string
	// named lists the entries that have another title or an id, in the form of titles.
	named   map[string][]int32
	terms   []term
	phrases []phrase
}

// posting says that an entry has a term or phrase, in a field of that weight.
type posting struct {
	entry  int32
	weight float32
}

type term struct {
	letters  letters
	text     string
	postings []posting
}

type phrase struct {
	letters  letters
	openings openings
	spelling spelling
	postings []posting
}

// NewIndex indexes the entries. Their order settles ties.
func NewIndex(entries []Entry) *Index {
	x := &Index{}
	// The two halves share nothing, and take about as long.
	var halves sync.WaitGroup
	halves.Go(func() { x.terms = termsOf(entries) })
	x.phrases = phrasesOf(entries)
	x.titles, x.named = titlesOf(entries)
	halves.Wait()
	return x
}

// Unindexed stands in for the index of that many entries, where the query is blank.
func Unindexed(count int) *Index { return &Index{titles: make([]string, count)} }

// eachName visits the texts that can also be spelled out, the weightiest first.
func (e *Entry) eachName(visit func(text string, weight float32)) {
	visit(e.Title, weightTitle)
	for _, title := range e.OtherTitles {
		visit(title, weightTitle)
	}
	for _, keyword := range e.Keywords {
		visit(keyword, weightKeyword)
	}
	for _, context := range e.Context {
		visit(context, weightContext)
	}
}

// indexedWords reuses the room of words.
func indexedWords(words []string, text string) []string {
	return appendWords(words[:0], text[:min(len(text), maxIndexed)])
}

// joined is the form in which a whole query is compared with a whole title.
func joined(words []string) string { return fold(strings.Join(words, "")) }

func titlesOf(entries []Entry) (titles []string, named map[string][]int32) {
	titles, named = make([]string, len(entries)), make(map[string][]int32, len(entries))
	var words []string
	for i, e := range entries {
		words = indexedWords(words, e.Title)
		titles[i] = joined(words)
		for _, other := range append(slices.Clip(e.OtherTitles), e.ID) {
			words = indexedWords(words, other)
			if name := joined(words); name != "" && name != titles[i] && !endsWith(named[name], int32(i)) {
				named[name] = append(named[name], int32(i))
			}
		}
	}
	return titles, named
}

func endsWith(entries []int32, entry int32) bool {
	return len(entries) > 0 && entries[len(entries)-1] == entry
}

func termsOf(entries []Entry) []term {
	terms, termAt := make([]term, 0, len(entries)), make(map[string]int, len(entries))
	post := func(written string, where posting) {
		text := fold(written)
		at, known := termAt[text]
		if !known {
			at = len(terms)
			termAt[text], terms = at, append(terms, term{letters: lettersOf(text), text: text})
		}
		terms[at].postings = posted(terms[at].postings, where)
	}
	var words, humps []string
	for i, e := range entries {
		add := func(text string, weight float32) {
			words = indexedWords(words, text)
			for _, written := range words {
				post(written, posting{int32(i), weight})
				if humps = appendHumps(humps[:0], written); len(humps) > 1 {
					for _, hump := range humps {
						post(hump, posting{int32(i), weight})
					}
				}
			}
		}
		e.eachName(add)
		add(e.Description, weightDescription)
		for _, description := range e.OtherDescriptions {
			add(description, weightDescription)
		}
		add(e.ID, weightDescription)
	}
	return terms
}

func phrasesOf(entries []Entry) []phrase {
	phrases, phraseAt := make([]phrase, 0, len(entries)), make(map[string]int, len(entries))
	var words []string
	for i, e := range entries {
		e.eachName(func(text string, weight float32) {
			at, known := phraseAt[text]
			if !known {
				at, words = len(phrases), indexedWords(words, text)
				phraseAt[text], phrases = at, append(phrases, newPhrase(words))
			}
			phrases[at].postings = posted(phrases[at].postings, posting{int32(i), weight})
		})
	}
	return phrases
}

func newPhrase(words []string) phrase {
	// Room for the parts of a usual name, so that what is kept is allocated once.
	const usualParts = 16
	parts, humps := make(spelling, 0, usualParts), make([]string, 0, len(words))
	for _, written := range words {
		if isUnspaced(written) {
			for _, r := range written {
				if ways := readings()[r]; ways != nil {
					parts = append(parts, ways)
				}
			}
			continue
		}
		at := len(humps)
		for humps = appendHumps(humps, written); at < len(humps); at++ {
			humps[at] = fold(humps[at])
			parts = append(parts, humps[at:at+1])
		}
	}
	p := phrase{spelling: make(spelling, len(parts)), openings: parts.openings()}
	copy(p.spelling, parts)
	for _, part := range parts {
		for _, reading := range part {
			p.letters |= lettersOf(reading)
		}
	}
	return p
}

// posted keeps an entry's first posting, which has its greatest weight.
func posted(postings []posting, where posting) []posting {
	if len(postings) > 0 && postings[len(postings)-1].entry == where.entry {
		return postings
	}
	return append(postings, where)
}
