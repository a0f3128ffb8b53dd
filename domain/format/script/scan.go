package script

import (
	"slices"

	"github.com/tdewolff/parse/v2/js"
)

// findings are what one file's tokens show.
type findings struct {
	Needs
	moduleSyntax bool
	specifiers   []string
}

// window is a name with the tokens around it.
type window struct {
	owner, before, name token
	after               [3]token
}

func scan(source []byte) findings {
	var found findings
	var w window
	stream := newTokens(source)
	for range w.after {
		w.advance(stream.next())
	}
	for w.advance(stream.next()); w.name.text != nil; w.advance(stream.next()) {
		if js.IsIdentifierName(w.name.kind) {
			found.note(&w)
		}
	}
	found.Node = found.Node || stream.failed
	return found
}

func (w *window) advance(next token) {
	w.owner, w.before, w.name = w.before, w.name, w.after[0]
	w.after = [3]token{w.after[1], w.after[2], next}
}

func (f *findings) note(w *window) {
	f.Workspace = f.Workspace || w.asksForWorkspace()
	switch {
	case slices.Contains(w.name.text, '\\'):
		f.Node = true // an escape can spell any name
	case w.name.member:
		onGlobal := w.owner.is("globalThis") || w.owner.is("self")
		f.Node = f.Node || isNodeMember(w) || onGlobal && (isNodeGlobal(w.name.text) || w.name.is("require"))
	case w.after[0].is(":") && (w.before.is("{") || w.before.is(",")):
		// The key of a property.
	case w.name.is("require"):
		f.noteCall(w)
	case w.name.is("import"):
		f.noteImport(w)
	case w.name.is("export"):
		f.moduleSyntax = f.moduleSyntax || js.IsIdentifierName(w.after[0].kind) || w.after[0].is("{") || w.after[0].is("*")
	case w.name.is("from") && w.after[0].kind == js.StringToken:
		f.link(w.after[0])
	default:
		f.Node = f.Node || isNodeGlobal(w.name.text)
	}
}

func (f *findings) noteImport(w *window) {
	switch next := w.after[0]; {
	case next.is("("):
		f.Node = true
		f.noteCall(w)
	case next.isDot():
		f.Node, f.moduleSyntax = true, true // import.meta
	case next.kind == js.StringToken:
		f.moduleSyntax = true
		f.link(next)
	case js.IsIdentifierName(next.kind) || next.is("{") || next.is("*"):
		f.moduleSyntax = true
	}
}

// noteCall takes any use of require or import but a call with one literal as a use of Node.
func (f *findings) noteCall(w *window) {
	if w.after[0].is("(") && w.after[2].is(")") {
		f.link(w.after[1])
	} else {
		f.Node = true
	}
}

func (f *findings) link(t token) {
	specifier, plain := t.literal()
	if !plain || len(f.specifiers) == maxLinks {
		f.Node = true
		return
	}
	f.specifiers = append(f.specifiers, specifier)
}

// asksForWorkspace also takes pi.workspace alone, which may be given another name.
func (w *window) asksForWorkspace() bool {
	if w.name.is("pi") && w.after[0].is("[") {
		key, _ := w.after[1].literal()
		return key == "workspace"
	}
	return w.name.is("workspace") && (w.name.member && w.owner.is("pi") || w.after[0].isDot() && w.after[1].is("get"))
}

// isNodeMember knows the properties that only Node gives to objects that both runtimes have.
func isNodeMember(w *window) bool {
	switch string(w.name.text) {
	case "unref", "hasRef", "subtle", "captureStackTrace", "fromAsync":
		return true
	case "require", "filename", "path", "paths", "parent", "children":
		return w.owner.is("module") && !w.owner.member
	case "Collator", "RelativeTimeFormat", "ListFormat", "PluralRules", "DisplayNames", "Locale":
		return w.owner.is("Intl")
	default:
		return false
	}
}

// isNodeGlobal knows the globals of Node that the JavaScript engine lacks, and eval, which may name any.
func isNodeGlobal(name []byte) bool {
	switch string(name) {
	case "process", "Buffer", "global", "__dirname", "__filename", "setImmediate", "clearImmediate", "eval",
		"fetch", "Headers", "Request", "Response", "FormData", "Blob", "File", "WebSocket", "navigator",
		"AbortController", "AbortSignal", "Event", "EventTarget", "CustomEvent", "MessageChannel", "BroadcastChannel",
		"ReadableStream", "WritableStream", "TransformStream", "CompressionStream", "DecompressionStream",
		"TextEncoderStream", "TextDecoderStream", "PerformanceObserver", "WebAssembly":
		return true
	default:
		return false
	}
}
