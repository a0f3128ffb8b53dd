package broker

import (
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"mime/multipart"
	"net/textproto"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"plughost/domain/plugin"
)

// The format's limits on an upload.
const (
	maxUploadedMedia      = 4
	maxUploadedMediaBytes = 64 << 20
	maxUploadBytes        = 128 << 20
	maxFormFields         = 8
	maxFormName           = 64
	maxFormValue          = 128 << 10
	// namedHashDigits of its hash are an uploaded blob's file name.
	namedHashDigits = 16
)

type uploadInput struct {
	Hashes []string          `json:"hashes"`
	Field  string            `json:"field"`
	Fields map[string]string `json:"fields"`
}

type uploadDirInput struct {
	Token           string            `json:"token"`
	Fields          map[string]string `json:"fields"`
	FileFieldPrefix string            `json:"fileFieldPrefix"`
	FileField       string            `json:"fileField"`
}

// Form is a multipart body whose files are read only while it is sent, so it can be sent again.
type Form struct {
	boundary string
	fields   map[string]string
	files    []formFile
}

type formFile struct {
	field, name, mediaType string
	size                   int64
	open                   func() (io.ReadCloser, error)
}

// attachForm gives an upload its body. A dir ticket is spent here, once, whatever redirects and replays follow.
func (e *exchange) attachForm(ctx context.Context, in *fetchInput, request *Request) (err error) {
	if !in.uploads() {
		return nil
	}
	// A request that cannot be sent must not cost a ticket.
	if _, err := e.allow(ctx, request.URL, e.callID); err != nil {
		return err
	}
	if in.Upload != nil {
		request.Form, err = e.mediaForm(ctx, in.Upload)
	} else if request.Form, err = e.dirForm(in.UploadDir); err == nil {
		err = e.Files.SpendDeposit(e.holder(), in.UploadDir.Token)
	}
	if err == nil {
		request.Header["content-type"] = request.Form.contentType()
	}
	return err
}

func newForm(fields map[string]string, fileField string) (*Form, error) {
	if len(fields) > maxFormFields {
		return nil, invalid("An upload may have at most %d fields.", maxFormFields)
	}
	for _, name := range append(slices.Collect(maps.Keys(fields)), fileField) {
		if name == "" || len(name) > maxFormName || strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-") != "" {
			return nil, invalid("A field's name must be 1 to %d letters, digits, underscores and hyphens.", maxFormName)
		}
		if utf8.RuneCountInString(fields[name]) > maxFormValue || strings.ContainsAny(fields[name], "\r\n") {
			return nil, invalid("The field %s must be one line of at most %d characters.", name, maxFormValue)
		}
	}
	return &Form{boundary: multipart.NewWriter(nil).Boundary(), fields: fields}, nil
}

func (h *host) mediaForm(ctx context.Context, in *uploadInput) (*Form, error) {
	if len(in.Hashes) == 0 || len(in.Hashes) > maxUploadedMedia {
		return nil, invalid("upload.hashes must hold 1 to %d hashes.", maxUploadedMedia)
	}
	field := cmp.Or(in.Field, "file")
	form, err := newForm(in.Fields, field)
	if err != nil {
		return nil, err
	}
	for _, hash := range in.Hashes {
		blob, err := h.Media.Find(ctx, h.scope.User, h.scope.Plugin, hash)
		if err != nil {
			return nil, err
		}
		form.files = append(form.files, formFile{field, blob.Hash[:namedHashDigits] + blob.Ext, blob.MediaType, blob.Size, func() (io.ReadCloser, error) {
			_, content, err := h.Media.Open(ctx, h.scope.User, h.scope.Plugin, hash)
			return content, err
		}})
		if blob.Size > maxUploadedMediaBytes || form.fileBytes() > maxUploadBytes {
			return nil, plugin.Errorf(plugin.CodeTooLarge, "An upload may hold %d MiB for each file and %d MiB in all.", maxUploadedMediaBytes>>20, maxUploadBytes>>20)
		}
	}
	return form, nil
}

// dirForm does not spend the ticket.
func (h *host) dirForm(in *uploadDirInput) (*Form, error) {
	prefix := cmp.Or(in.FileFieldPrefix, "file-")
	form, err := newForm(in.Fields, cmp.Or(in.FileField, prefix))
	if err != nil {
		return nil, err
	}
	deposit, err := h.Files.Deposit(h.holder(), in.Token)
	if err != nil {
		return nil, err
	}
	if in.FileField != "" && (in.FileFieldPrefix != "" || len(deposit.Files) != 1) {
		return nil, invalid("uploadDir.fileField needs a ticket for exactly one file, and no fileFieldPrefix.")
	}
	for i, file := range deposit.Files {
		form.files = append(form.files, formFile{cmp.Or(in.FileField, prefix+strconv.Itoa(i)), file.Path, unknownMediaType, file.Size, file.Open})
	}
	return form, nil
}

func (f *Form) fileBytes() (total int64) {
	for _, file := range f.files {
		total += file.size
	}
	return total
}

func (f *Form) contentType() string { return "multipart/form-data; boundary=" + f.boundary }

// Size is the length of the body, which many services want to know first.
func (f *Form) Size() int64 {
	var framing strings.Builder
	_ = f.write(&framing, func(io.Writer, formFile) error { return nil })
	return int64(framing.Len()) + f.fileBytes()
}

// Open returns the body from its start. Closing it ends the goroutine that writes it.
func (f *Form) Open() io.ReadCloser {
	body, writer := io.Pipe()
	go func() { writer.CloseWithError(f.write(writer, copyFormFile)) }()
	return body
}

func (f *Form) write(w io.Writer, fill func(io.Writer, formFile) error) error {
	form := multipart.NewWriter(w)
	if err := form.SetBoundary(f.boundary); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(f.fields)) {
		if err := form.WriteField(name, strings.Replace(f.fields[name], "{bytes}", strconv.FormatInt(f.fileBytes(), 10), 1)); err != nil {
			return err
		}
	}
	for _, file := range f.files {
		part, err := form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(file.field, file.name)}, "Content-Type": {file.mediaType},
		})
		if err != nil {
			return err
		}
		if err := fill(part, file); err != nil {
			return err
		}
	}
	return form.Close()
}

func copyFormFile(part io.Writer, file formFile) error {
	content, err := file.open()
	if err != nil {
		return err
	}
	defer content.Close()
	if _, err = io.CopyN(part, content, file.size); err != nil && !errors.Is(err, io.ErrClosedPipe) {
		// Not the system's error, which holds the file's path.
		return plugin.Errorf(plugin.CodeConflict, "%.300q could not be read to its end.", file.name)
	}
	return err
}
