package plugin

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// steering is what a launcher, an interpreter, a shell or the loader reads, to find code or to decide whom to trust.
	steering = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(NODE|NPM|COREPACK|UV|PIP|CONDA|DOTNET|COMPLUS|CORECLR|NUGET|DOCKER|CONTAINER|LD|DYLD|XDG|SSL_CERT|OPENSSL|BASH|GIT_CONFIG|GIT_SSH|GIT_EXEC)(_.*)?|` +
			`PYTHON.*|(HTTPS?|ALL|NO)_PROXY|(REQUESTS|CURL)_CA_BUNDLE|PATH|PATHEXT|HOME|USERPROFILE|(LOCAL)?APPDATA|TMPDIR|TE?MP|PREFIX|DESTDIR|` +
			`SHELL|SHELLOPTS|COMSPEC|SYSTEMROOT|IFS|PS4|VIRTUAL_ENV|GCONV_PATH|GLIBC_TUNABLES|GODEBUG|` +
			`ENV|ZDOTDIR|CLASSPATH|_?JAVA_(TOOL_)?OPTIONS|JDK_JAVA_OPTIONS|PERL5?(LIB|OPT)|RUBY(LIB|OPT)|GEM_(HOME|PATH))$`)
	})
	harmless = []string{"NODE_ENV", "NODE_NO_WARNINGS", "PYTHONUNBUFFERED", "PYTHONIOENCODING", "PYTHONUTF8", "PYTHONDONTWRITEBYTECODE"}
)

// SteersLauncher reports whether a variable can change which code a process runs. It ignores case, as npm and Windows do.
func SteersLauncher(name string) bool {
	name = strings.ToUpper(name)
	return steering().MatchString(name) && !slices.Contains(harmless, name)
}
