package main

import (
	"bufio"
	"bytes"
	"os"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
)

// Libraries write a message's id first or last, and its method before its params. So only the ends of a long line are read.
const endSize = 96

var lastID = regexp.MustCompile(`"id":([^,:{}]+)(?:,"jsonrpc":"2.0")?}\s*$`)

// serveBare leaves the SDK out, so that what a benchmark measures is the gateway. "echo" returns its text, in which
// there must be no brace, and "mirror" its arguments as structured content.
func serveBare() {
	const bufferSize = 16 << 20
	input, output := bufio.NewReaderSize(os.Stdin, bufferSize), bufio.NewWriterSize(os.Stdout, bufferSize)
	for {
		line, err := input.ReadSlice('\n')
		if err != nil {
			return
		}
		head := line[:min(len(line), endSize)]
		id := gjson.GetBytes(head, "id").Raw
		if id == "" {
			if found := lastID.FindSubmatch(line[max(0, len(line)-endSize):]); found != nil {
				id = string(found[1])
			}
		}
		if id != "" {
			_, _ = output.WriteString(`{"jsonrpc":"2.0","id":` + id + `,"result":`)
			writeResult(output, gjson.GetBytes(head, "method").Str, line)
			_, _ = output.WriteString("}\n")
		}
		if input.Buffered() == 0 {
			_ = output.Flush()
		}
	}
}

func writeResult(output *bufio.Writer, method string, line []byte) {
	switch method {
	case "tools/call":
		if _, arguments, _ := bytes.Cut(line, []byte(`"arguments":{`)); bytes.HasPrefix(arguments, []byte(`"text"`)) {
			_, _ = output.WriteString(`{"content":[{"type":"text",`)
			_, _ = output.Write(arguments[:bytes.IndexByte(arguments, '}')])
			_, _ = output.WriteString(`}]}`)
		} else {
			_, _ = output.WriteString(`{"content":[],"structuredContent":` + gjson.GetBytes(line, "params.arguments").Raw + `}`)
		}
	case "initialize":
		_, _ = output.WriteString(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"bare","version":"1"}}`)
	case "tools/list":
		_, _ = output.WriteString(`{"tools":[{"name":"echo","description":"` + strings.Repeat("Returns its text. ", 30) + `","inputSchema":{"type":"object"}},{"name":"mirror","inputSchema":{"type":"object"}}]}`)
	default:
		_, _ = output.WriteString(`{}`)
	}
}
