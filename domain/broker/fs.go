package broker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"io"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"plughost/domain/files"
	"plughost/domain/plugin"
)

// maxFileContent is the format's limit on one write, and so on one read.
const maxFileContent = 16 << 20

var (
	errNoContent    = invalid("A write needs content.")
	errLargeContent = plugin.Errorf(plugin.CodeTooLarge, "content is larger than %d MiB.", maxFileContent>>20)
)

type fsInput struct {
	Op       string  `json:"op"`
	Root     string  `json:"root"`
	Path     string  `json:"path"`
	Content  *string `json:"content"`
	Encoding string  `json:"encoding"`
	Token    string  `json:"token"`
	CallID   string  `json:"callId"`
}

type fsReply map[string]any

func (h *host) holder() files.Holder { return files.HolderOf(h.scope.User, h.scope.Plugin) }

func (h *host) fs(ctx context.Context, params jsontext.Value, audit *plugin.AuditEntry) (any, error) {
	in, err := decode[fsInput](params)
	if err != nil {
		return nil, err
	}
	in.Encoding = cmp.Or(in.Encoding, "utf8")
	switch {
	case !slices.Contains([]string{"write", "read", "list", "delete"}, in.Op):
		return nil, invalid("op must be write, read, list or delete.")
	case !slices.Contains([]string{"data", "workdir", "save"}, in.Root):
		return nil, invalid("root must be data, workdir or save.")
	case in.Encoding != "utf8" && in.Encoding != "base64":
		return nil, invalid("encoding must be utf8 or base64.")
	}
	audit.Target = in.Op + " " + in.Root
	if in.Root == "data" {
		if err := h.require(plugin.PermissionFiles); err != nil {
			return nil, err
		}
	} else if in.Op != "write" {
		return nil, plugin.Errorf(plugin.CodePermissionDenied, "The root %s can only be written.", in.Root)
	}
	// A saved file's name is made safe instead, and a listing needs no path.
	if in.Root != "save" && (in.Op != "list" || in.Path != "") {
		if err := files.CheckPath(in.Path); err != nil {
			return nil, err
		}
	}
	switch in.Op {
	case "write":
		return h.writeFile(ctx, in)
	case "read":
		return h.readData(ctx, in)
	case "list":
		entries, err := h.Files.Data.List(h.holder(), in.Path)
		return fsReply{"op": in.Op, "entries": entries}, err
	default:
		existed, err := h.Files.Data.Delete(h.holder(), in.Path)
		return fsReply{"op": in.Op, "path": in.Path, "existed": existed}, err
	}
}

func (in *fsInput) content() (content []byte, err error) {
	switch {
	case in.Content == nil:
		return nil, errNoContent
	case in.Encoding == "utf8":
		content = []byte(*in.Content)
	default:
		if content, err = base64.RawStdEncoding.DecodeString(strings.TrimRight(*in.Content, "=\r\n")); err != nil {
			return nil, invalid("content is not base64.")
		}
	}
	if len(content) > maxFileContent {
		return nil, errLargeContent
	}
	return content, nil
}

func (h *host) writeFile(ctx context.Context, in fsInput) (any, error) {
	content, err := in.content()
	if err != nil {
		return nil, err
	}
	switch in.Root {
	case "data":
		err = h.Files.Data.Write(h.holder(), in.Path, content)
	case "workdir":
		err = h.writeInWorkdir(ctx, in, content)
	default:
		var ticket *files.SaveTicket
		if ticket, err = h.Files.SaveTicket(h.holder(), in.Token); err == nil {
			in.Path, _, err = ticket.Save(ctx, in.Path, bytes.NewReader(content), h.audience(in.CallID))
		}
	}
	return fsReply{"op": in.Op, "path": in.Path, "bytes": len(content)}, err
}

func (h *host) writeInWorkdir(ctx context.Context, in fsInput, content []byte) error {
	// In this order, so that a call which ends in between cannot leave a question that is tied to no call.
	user := h.audience(in.CallID)
	session, err := h.sessionOf(in.CallID)
	if err != nil {
		return err
	}
	return h.Files.WriteInWorkdir(ctx, session, h.scope.Plugin, in.Path, bytes.NewReader(content), user)
}

func (h *host) readData(ctx context.Context, in fsInput) (any, error) {
	file, err := h.Files.Data.Open(h.holder(), in.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content := h.newReplyText(ctx, ctx)
	size, err := io.Copy(content, file)
	text := content.text.String()
	if in.Encoding == "base64" {
		text = base64.StdEncoding.EncodeToString([]byte(text))
	}
	return fsReply{"op": in.Op, "path": in.Path, "content": text, "encoding": in.Encoding, "bytes": size}, err
}
