package plugin

import (
	"regexp"
	"slices"
	"sync"
)

// keyName is narrow, since a secret is cut out of results: PROJECT_KEY and MAX_TOKENS name none.
var keyName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(^key|(api|access|secret|private)[_.-]?key|token|secret|password|passwd|passphrase)$`)
})

// IsUnmarkedKey reports whether a value of that name is a credential, whatever its author has declared.
// Taken for plain, it would reach models, and members could choose where a shared one is sent.
func (i *Input) IsUnmarkedKey(name string) bool {
	hasDefault := slices.ContainsFunc(i.Default, func(t Template) bool { return t.String() != "" })
	return i.Type == InputText && len(i.Options) == 0 && !hasDefault && keyName().MatchString(name)
}
