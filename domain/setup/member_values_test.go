package setup

import (
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestAMembersValueIsRefusedOnlyIfItLooksLikeAPath(t *testing.T) {
	inEnvironment := valueUse{process: true}
	for value, refused := range map[string]bool{
		"/etc/passwd": true, "/": true, "/etc": true, "/Users/bob/a": true, "~/a": true, "~": true, "./a": true, "a/../../b": true, `C:\a`: true,
		"file:///etc/a": true, "sqlite:////srv/a.db": true, "a,/srv/b": true, "a\n/srv/b": true, "..": true,
		"https://example.com/a/b": false, "postgres://bob:pw@db.example.com:5432/app": false, "owner/repo": false, "Europe/Paris": false,
		"/K7MDENG/bPxRfiCY+EXAMPLEKEY": false, "key-5f1c9e7a/Zq+83b2d4": false, "two words": false, `{"a": "b/c"}`: false,
	} {
		if err := inEnvironment.check("It", value); (err != nil) != refused {
			t.Errorf("%q gives %v", value, err)
		}
	}
}

func TestAMembersArgumentIsOneWordAndNoOption(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		value := rapid.StringOfN(rapid.RuneFrom([]rune("aZ9-_./ $`;|&'\"\\\n(*>~")), 1, 6, -1).Draw(t, "value")
		err := valueUse{process: true, keyArgument: true}.check("It", value)
		if err == nil && (value[0] == '-' || strings.ContainsAny(value, " $`;|&'\"\\\n(*>~") || strings.Contains("/"+value+"/", "/../")) {
			t.Fatalf("%q is accepted", value)
		}
	})
}
