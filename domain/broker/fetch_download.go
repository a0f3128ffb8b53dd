package broker

import (
	"cmp"
	"context"
	"errors"
	"io"
	"mime"
	"net/url"
	"strconv"

	"plughost/domain/files"
	"plughost/domain/media"
	"plughost/domain/plugin"
	"plughost/domain/setup"
)

const (
	// maxDownload is the format's limit on fetched media and files.
	maxDownload      = 256 << 20
	unknownMediaType = "application/octet-stream"
)

var errDownloadTooLarge = plugin.Errorf(plugin.CodeTooLarge, "The download is larger than %d MiB.", maxDownload>>20)

type downloadReply struct {
	Status  int               `json:"status"`
	Headers map[string]string `json:"headers"`
	Media   *fetchedMedia     `json:"media,omitzero"`
	File    *fetchedFile      `json:"file,omitzero"`
}

type fetchedMedia struct {
	URL   string `json:"url"`
	Hash  string `json:"hash"`
	Ext   string `json:"ext"`
	Bytes int64  `json:"bytes"`
}

type fetchedFile struct {
	Name      string `json:"file_name"`
	Bytes     int64  `json:"bytes"`
	MediaType string `json:"mime_type"`
}

// download streams a reply into the ticket's folder or, with no ticket, into the media store.
func (e *exchange) download(ctx context.Context, response *Response, in *fetchInput, ticket *files.SaveTicket) (*downloadReply, error) {
	if announced, _ := strconv.ParseInt(response.Header["content-length"], 10, 64); announced > maxDownload {
		return nil, errDownloadTooLarge
	}
	credentials := e.redactor()
	content := media.Limit(&screen{ctx: ctx, body: response.Body, credentials: credentials}, maxDownload, errDownloadTooLarge)
	reply := &downloadReply{Status: response.Status, Headers: visibleHeaders(response, credentials)}
	mediaType := mediaTypeOf(response, credentials)
	if ticket == nil {
		blob, err := e.Media.Produce(ctx, e.scope.User, e.scope.Plugin, content, mediaType, in.Label)
		reply.Media = &fetchedMedia{blob.URL(), blob.Hash, blob.Ext, blob.Size}
		return reply, err
	}
	wish := cmp.Or(in.SaveTo.Filename, credentials.Redact(offeredName(response, e.answeredBy)))
	name, size, err := ticket.Save(ctx, wish, content, e.audience(in.CallID))
	reply.File = &fetchedFile{name, size, cmp.Or(mediaType, unknownMediaType)}
	return reply, err
}

// offeredName is what the service calls a download. Only its last segment will count.
func offeredName(response *Response, from *url.URL) string {
	_, disposition, _ := mime.ParseMediaType(response.Header["content-disposition"])
	return cmp.Or(disposition["filename"], from.Path)
}

// screen fails a download that repeats a credential. Binary data cannot be edited as text is.
type screen struct {
	ctx         context.Context
	body        io.Reader
	credentials *setup.Redactor
	// tail is the last bytes, in which a credential may have begun.
	tail []byte
}

func (s *screen) Read(p []byte) (int, error) {
	n, err := s.body.Read(p)
	// A service that sees the host hang up may end its reply as if it were whole.
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return 0, plugin.Errorf(plugin.CodeNetwork, "The reply was cut off: %v", err)
	}
	if !s.credentials.Empty() {
		window := append(s.tail, p[:n]...)
		if s.credentials.Finds(window) {
			return 0, plugin.Errorf(plugin.CodePermissionDenied, "The download repeats a credential, so it was not kept.")
		}
		s.tail = append(window[:0], window[max(0, len(window)-s.credentials.Longest()):]...)
	}
	return n, err
}
