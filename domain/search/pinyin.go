package search

import (
	_ "embed"
	"strings"
	"sync"
)

//go:generate go run ./pinyingen

// pinyinTable has, after its heading, a line for each syllable with the characters that can be read so.
//
//go:embed pinyin.gen.txt
var pinyinTable string

// readings gives every way to type a Chinese character.
var readings = sync.OnceValue(func() map[rune][]string {
	byCharacter := map[rune][]string{}
	_, lines, _ := strings.Cut(pinyinTable, "\n")
	for line := range strings.Lines(lines) {
		syllable, characters, _ := strings.Cut(strings.TrimSpace(line), " ")
		for _, r := range characters {
			byCharacter[r] = append(byCharacter[r], syllable)
		}
	}
	return byCharacter
})
