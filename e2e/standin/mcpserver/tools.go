//nolint:staticcheck // the newest revision deprecates sampling, roots and logging, which servers still use
package mcpserver

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type object = map[string]any

// call is a request with the arguments that any tool takes.
type call struct {
	*mcp.CallToolRequest  `json:"-"`
	ctx                   context.Context
	Name, Text, Path, URL string
	Size                  int
}

type result = mcp.CallToolResult

func text(value any) *result {
	return &result{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(value)}}}
}

func structured(value any) *result {
	encoded, _ := json.Marshal(value)
	r := text(string(encoded))
	r.StructuredContent = json.RawMessage(encoded)
	return r
}

func failing(r *result) *result {
	r.IsError = true
	return r
}

// add makes "echo" and "count" the only tools with readOnlyHint.
func (s *Server) add(name, description string, run func(call) *result) {
	tool := &mcp.Tool{Name: name, Description: description, InputSchema: object{"type": "object"}}
	switch name {
	case "echo", "count":
		tool.Annotations = &mcp.ToolAnnotations{ReadOnlyHint: true}
	case "header":
		tool.InputSchema = json.RawMessage(`{"type":"object","properties":{"region":{"type":"string","x-mcp-header":"Region"}}}`)
	}
	s.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*result, error) {
		if name != "count" && r.Params.InputResponses == nil {
			s.Ran.Add(1)
		}
		c := call{CallToolRequest: r, ctx: ctx}
		_ = json.Unmarshal(r.Params.Arguments, &c) // "structured" takes anything
		if answer := run(c); answer != nil {
			return answer, nil
		}
		return nil, &jsonrpc.Error{Code: -32050, Message: cmp.Or(c.Text, "refused"), Data: json.RawMessage(`{"why":"asked to"}`)}
	})
}

func (s *Server) addTools() {
	s.add("echo", "Returns {text}.", func(c call) *result { return text(c.Text) })
	s.add("structured", "Returns its arguments as structured content.", func(c call) *result { return structured(c.Params.Arguments) })
	s.add("image", "Returns a picture.", func(call) *result {
		return &result{Content: []mcp.Content{&mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG\r\n\x1a\n")}}}
	})
	s.add("big", "Returns {size} bytes.", func(c call) *result { return text(strings.Repeat("x", c.Size)) })
	s.add("fail", "Returns {text} with isError.", func(c call) *result { return failing(text(cmp.Or(c.Text, "it failed"))) })
	s.add("refuse", "Answers with the JSON-RPC error -32050 and {text}.", func(call) *result { return nil })
	s.add("count", "Returns how many other calls have run, and how many hang.", func(call) *result {
		r := text(s.Ran.Load())
		r.StructuredContent = object{"ran": s.Ran.Load(), "hanging": s.Hanging.Load()}
		return r
	})
	s.add("header", "Returns the HTTP header {name}.", func(c call) *result { return text(c.Extra.Header.Get(c.Name)) })
	s.add("add_tool", "Adds the tool {name}.", func(c call) *result {
		s.add(c.Name, "Was added.", func(call) *result { return text(c.Name) })
		return text("added")
	})
	s.add("touch", "Says that the note has changed.", func(c call) *result {
		return text(s.ResourceUpdated(c.ctx, &mcp.ResourceUpdatedNotificationParams{URI: Note}) == nil)
	})
	s.add("log", "Logs {text} at debug and at error.", func(c call) *result {
		for _, level := range []mcp.LoggingLevel{"debug", "error"} {
			_ = c.Session.Log(c.ctx, &mcp.LoggingMessageParams{Level: level, Data: c.Text})
		}
		return text("logged")
	})
	s.add("progress", "Reports three steps.", func(c call) *result {
		for step := 1; step <= 3; step++ {
			c.report(step, fmt.Sprint("step ", step, c.Text))
		}
		return text("done")
	})
	s.add("hang", "Reports one step, and waits until it is cancelled.", func(c call) *result {
		s.Hanging.Add(1)
		defer s.Hanging.Add(-1)
		c.report(1, "hanging")
		<-c.ctx.Done()
		return text("cancelled")
	})
	s.add("sample", "Asks the client's model about {text}, and returns its result.", func(c call) *result {
		return c.ask(&mcp.CreateMessageParams{MaxTokens: 10, Messages: []*mcp.SamplingMessage{{Role: "user", Content: &mcp.TextContent{Text: c.Text}}}})
	})
	s.add("elicit", "Asks the user {text}, for a name, and returns the result.", func(c call) *result {
		schema := object{"type": "object", "properties": object{"name": object{"type": "string"}}}
		return c.ask(&mcp.ElicitParams{Message: cmp.Or(c.Text, "Your name?"), RequestedSchema: schema})
	})
	s.add("roots", "Returns the client's roots.", func(c call) *result { return c.ask(&mcp.ListRootsParams{}) })
	s.add("env", "Returns the variable {name}.", func(c call) *result { return text(os.Getenv(c.Name)) })
	s.add("process", "Returns its pid, args, dir and revision.", func(c call) *result {
		dir, _ := os.Getwd()
		return structured(object{"pid": os.Getpid(), "args": os.Args[1:], "dir": dir, "revision": c.ProtocolVersion()})
	})
	s.add("read", "Returns the file at {path}.", func(c call) *result {
		content, err := os.ReadFile(c.Path)
		if err != nil {
			return failing(text(err))
		}
		return text(string(content))
	})
}

// AddLocalTools adds those that only a process of its own can afford.
func (s *Server) AddLocalTools() {
	s.add("crash", "Prints {text} on stderr, and exits.", func(c call) *result {
		fmt.Fprintln(os.Stderr, c.Text)
		os.Exit(3)
		return nil
	})
	s.add("print", "Prints {text} on stdout, with no newline, just before its reply.", func(c call) *result {
		fmt.Print(c.Text)
		return text("printed")
	})
	s.add("spawn", "Starts a child that ignores SIGTERM, and returns its pid.", func(call) *result {
		child := exec.Command("/bin/sh", "-c", `trap "" `+fmt.Sprint(int(syscall.SIGTERM))+`; exec sleep 300`)
		if err := child.Start(); err != nil {
			return failing(text(err))
		}
		return text(child.Process.Pid)
	})
}

func (c call) report(step int, message string) {
	if token := c.Params.GetProgressToken(); token != nil {
		_ = c.Session.NotifyProgress(c.ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(step), Total: 3, Message: message})
	}
}

// ask leaves it to the SDK to turn the round into a request, under an older revision.
func (c call) ask(request mcp.InputRequest) *result {
	if answer, given := c.Params.InputResponses["question"]; given && c.Params.RequestState == "asked" {
		return structured(answer)
	}
	return &result{InputRequests: mcp.InputRequestMap{"question": request}, RequestState: "asked"}
}
