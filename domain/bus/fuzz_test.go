package bus

import (
	"regexp"
	"strings"
	"testing"

	"plughost/domain/plugin"
)

func FuzzTopicsFollowTheirGrammar(f *testing.F) {
	for _, seed := range [][2]string{{"a.*.c", "a.b.c"}, {"a.**", "a"}, {"**", "a.b"}, {"a.**.b", "a..b"}, {"a*", "_a"}, {"*", "a.b"}, {"a.", "a b"}} {
		f.Add(seed[0], seed[1])
	}
	const name = `[A-Za-z0-9][\w-]*`
	patterns := regexp.MustCompile(`^((` + name + `|\*)\.){0,7}(` + name + `|\*|\*\*)$`)
	topics := regexp.MustCompile(`^(` + name + `\.){0,7}` + name + `$`)
	f.Fuzz(func(t *testing.T, pattern, topic string) {
		isPattern, isTopic := plugin.ValidTopicPattern(pattern), plugin.ValidTopic(topic)
		if isPattern != (len(pattern) <= plugin.MaxTopicBytes && patterns.MatchString(pattern)) ||
			isTopic != (len(topic) <= plugin.MaxTopicBytes && topics.MatchString(topic)) {
			t.Fatalf("the pattern is valid: %v, and the topic: %v", isPattern, isTopic)
		}
		if !isPattern || !isTopic {
			return
		}
		covered := regexp.MustCompile("^" + strings.NewReplacer("**", ".+", "*", "[^.]+", ".", `\.`).Replace(pattern) + "$")
		if got := matches(pattern, topic); got != covered.MatchString(topic) {
			t.Fatalf("it matches: %v", got)
		}
	})
}
