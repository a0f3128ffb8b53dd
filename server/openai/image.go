package openai

import (
	"bytes"
	"context"
	"fmt"
	"image"
	_ "image/jpeg" // for image.DecodeConfig
	_ "image/png"  // likewise
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"slices"

	"plughost/domain/models"
	"plughost/domain/plugin"
	"plughost/server/egress"
)

const (
	// maxImageBytes holds a 4K PNG.
	maxImageBytes = 32 << 20
	// maxImageReplyBytes holds that in base64, and the rest of the reply.
	maxImageReplyBytes = maxImageBytes/3*4 + 1<<20
)

// Draw implements models.Client.
func (c *Client) Draw(ctx context.Context, m models.Model, request models.ImageRequest, sources []models.Source) (models.Picture, error) {
	// No response_format: some models refuse the field, so both forms of reply are read.
	fields := map[string]string{"model": m.Name, "prompt": request.Prompt, "size": request.Size, "quality": request.Quality}
	maps.DeleteFunc(fields, func(_, value string) bool { return value == "" })
	var reply struct {
		Data []struct {
			Content []byte `json:"b64_json"`
			URL     string `json:"url"`
		} `json:"data"`
	}
	var err error
	if len(sources) == 0 {
		err = c.postJSON(ctx, m, "/images/generations", fields, maxImageReplyBytes, &reply)
	} else {
		err = c.post(ctx, m, "/images/edits", editForm(fields, sources), maxImageReplyBytes, &reply)
	}
	if err != nil {
		return models.Picture{}, err
	}
	if len(reply.Data) == 0 {
		return models.Picture{}, badReply(m, "it holds no image")
	}
	content := reply.Data[0].Content
	if len(content) == 0 {
		if content, err = c.download(ctx, m, reply.Data[0].URL); err != nil {
			return models.Picture{}, err
		}
	}
	mediaType := http.DetectContentType(content)
	if !slices.Contains(models.ImageTypes, mediaType) {
		return models.Picture{}, badReply(m, "what it holds is no PNG, JPEG, WebP or GIF")
	}
	// The size is a courtesy, and stays zero for the types that have no decoder here.
	size, _, _ := image.DecodeConfig(bytes.NewReader(content))
	return models.Picture{Content: content, MediaType: mediaType, Width: size.Width, Height: size.Height}, nil
}

// editForm streams the sources from disk, yet knows its length: not every server takes a chunked upload.
func editForm(fields map[string]string, sources []models.Source) body {
	var text bytes.Buffer // so no write below can fail
	var pieces []io.Reader
	var length int64
	flush := func() {
		pieces, length = append(pieces, bytes.NewReader(bytes.Clone(text.Bytes()))), length+int64(text.Len())
		text.Reset()
	}
	form := multipart.NewWriter(&text)
	for _, name := range slices.Sorted(maps.Keys(fields)) {
		_ = form.WriteField(name, fields[name])
	}
	field := "image"
	if len(sources) > 1 {
		field = "image[]"
	}
	for i, source := range sources {
		_, _ = form.CreatePart(textproto.MIMEHeader{
			"Content-Disposition": {multipart.FileContentDisposition(field, fmt.Sprintf("image-%d%s", i+1, source.Ext))},
			"Content-Type":        {source.MediaType},
		})
		flush()
		pieces, length = append(pieces, source.Content), length+source.Size
	}
	_ = form.Close()
	flush()
	return body{io.MultiReader(pieces...), length, form.FormDataContentType()}
}

// download fetches an image without the key. The provider chose the URL, so it may be private or
// plain http only at the origin that the owner named.
func (c *Client) download(ctx context.Context, m models.Model, link string) ([]byte, error) {
	target, err := url.Parse(link)
	if err != nil || target.Host == "" {
		return nil, badReply(m, "it holds no image")
	}
	if base, _ := url.Parse(m.Provider.BaseURL); m.Named && base != nil && target.Scheme == base.Scheme && target.Host == base.Host {
		ctx = egress.Named(ctx)
	} else if target.Scheme != "https" {
		return nil, badReply(m, "the image's URL is not https")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, badReply(m, "the image's URL is not valid")
	}
	const what = "made an image that could not be fetched"
	response, err := c.Outside.RoundTrip(request)
	if err != nil {
		return nil, failure(m, plugin.CodeNetwork, what, err.Error())
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, failure(m, plugin.CodeNetwork, what, response.Status)
	}
	return readAll(m, response, maxImageBytes)
}
