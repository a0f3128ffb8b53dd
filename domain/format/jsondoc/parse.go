package jsondoc

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/tailscale/hujson"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxDepth is well past any real schema, and safe for whatever decodes a tool's parameters later.
	maxDepth = 64
	// maxBrackets bounds the stack of hujson, which recurses without a limit of its own.
	maxBrackets = 1 << 14
)

// ErrTooLarge is wrapped by the error of ReadText for a file past its limit.
var ErrTooLarge = errors.New("is too large")

// ReadText returns a file as UTF-8 without a byte order mark. Its error completes a sentence that
// starts with the file's name.
func ReadText(fsys fs.FS, name string, maxBytes int) ([]byte, error) {
	file, err := fsys.Open(name)
	if err != nil {
		return nil, unreadable(err)
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, int64(maxBytes)+1))
	if err != nil {
		return nil, unreadable(err)
	}
	if len(data) > maxBytes {
		return nil, fmt.Errorf("%w: the limit is %d KiB", ErrTooLarge, maxBytes>>10)
	}
	text, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil {
		return nil, unreadable(err)
	}
	return text, nil
}

func unreadable(err error) error {
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	return fmt.Errorf("cannot be read: %w", err)
}

// Parse reads a JSON object, which may have comments and trailing commas, and takes over text.
// If it is broken, Parse records why and returns an absent value.
func (r *Report) Parse(file string, text []byte) *Value {
	doc := &document{report: r, file: file}
	root := &Value{doc: doc}
	if len(bytes.TrimSpace(text)) == 0 {
		root.Failf("is empty; it must hold a JSON object")
		return root
	}
	if bytes.Count(text, []byte("["))+bytes.Count(text, []byte("{")) > maxBrackets {
		root.Failf("is nested too deeply, or holds more than %d objects and lists", maxBrackets)
		return root
	}
	// Most manifests are plain JSON, which takes a tenth of the time to tell.
	if !jsontext.Value(text).IsValid() {
		var err error
		// The added line feed ends a comment on the last line.
		if text, err = hujson.Standardize(append(text, '\n')); err != nil {
			root.Failf("is not valid JSON: %s", Printable(strings.TrimPrefix(err.Error(), "hujson: ")))
			return root
		}
	}
	p := parser{text: text, decoder: jsontext.NewDecoder(bytes.NewBuffer(text))}
	if !p.fill(root, 0) || !root.IsObject() {
		return &Value{doc: doc, failed: true, tainted: true}
	}
	return root
}

type parser struct {
	text    []byte
	decoder *jsontext.Decoder
}

// fill reads the next value into v. It reports false after a problem that ends the parse.
func (p *parser) fill(v *Value, depth int) bool {
	v.kind = p.decoder.PeekKind()
	if v.kind != '{' && v.kind != '[' {
		raw, err := p.decoder.ReadValue()
		end := int(p.decoder.InputOffset())
		v.literal = p.text[end-len(raw) : end]
		return p.ok(v, err)
	}
	if _, err := p.decoder.ReadToken(); !p.ok(v, err) {
		return false
	}
	if depth == maxDepth {
		v.doc.report.Filef(v.doc.file, "is nested too deeply: %s: the limit is %d levels", p.position(p.decoder.InputOffset()-1), maxDepth)
		return false
	}
	for next := p.decoder.PeekKind(); next != '}' && next != ']'; next = p.decoder.PeekKind() {
		child := &Value{doc: v.doc, parent: v, index: len(v.children)}
		if v.kind == '{' {
			name, err := p.decoder.ReadToken()
			if !p.ok(v, err) {
				return false
			}
			child.name = name.String()
		}
		v.children = append(v.children, child)
		if !p.fill(child, depth+1) {
			return false
		}
	}
	_, err := p.decoder.ReadToken()
	return p.ok(v, err)
}

func (p *parser) ok(v *Value, err error) bool {
	if err == nil {
		return true
	}
	syntax, located := errors.AsType[*jsontext.SyntacticError](err)
	switch {
	case !located:
		v.Failf("is not valid JSON: %v", err)
	case errors.Is(err, jsontext.ErrDuplicateName):
		v.Get(syntax.JSONPointer.LastToken()).Failf("is a duplicate key: it appears again at %s", p.position(syntax.ByteOffset))
	default:
		v.Failf("is not valid JSON: %s: %v", p.position(syntax.ByteOffset), syntax.Err)
	}
	return false
}

func (p *parser) position(offset int64) string {
	before := p.text[:offset]
	return fmt.Sprintf("line %d, column %d", 1+bytes.Count(before, []byte("\n")), len(before)-bytes.LastIndexByte(before, '\n'))
}
