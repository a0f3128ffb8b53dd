package models

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"
	"time"

	"plughost/domain/media"
	"plughost/domain/plugin"
)

const (
	// imageTimeout is several times what the slowest hosted models take, and inside a plugin's call.
	imageTimeout = 5 * time.Minute
	// maxSources is the format's limit on the images of one edit.
	maxSources = 4
	// maxSourceBytes is what the OpenAI API takes for one of them.
	maxSourceBytes = 50_000_000
	// maxOptionLength is far above any real size or quality.
	maxOptionLength = 32
	// maxCaptionChars is the format's limit on a caption in a gallery.
	maxCaptionChars = 200
)

// ImageTypes are the media types that are sent to providers and taken from them. None can hold a script.
var ImageTypes = []string{"image/png", "image/jpeg", "image/webp", "image/gif"}

// ImageRequest asks for one image.
type ImageRequest struct {
	Prompt string `json:"prompt"`
	// Size and Quality are in the provider's terms; "" leaves the choice to it.
	Size    string `json:"size"`
	Quality string `json:"quality"`
	// Sources name, as media.Library.Open takes them, the images to edit.
	Sources []string `json:"images"`
}

// Source is an image to edit.
type Source struct {
	media.Blob
	Content io.ReadCloser
}

// Picture is an image as a provider gave it. Its Width and Height are zero if they could not be read.
type Picture struct {
	Content       []byte
	MediaType     string
	Width, Height int
}

// Image is a Picture in the media library.
type Image struct {
	media.Blob
	Width, Height int
}

// Check refuses a request that the capability, ImageGenerate or ImageEdit, cannot serve.
func (r ImageRequest) Check(capability string) error {
	switch {
	case capability == ImageGenerate && len(r.Sources) > 0:
		return invalid("Only %s takes source images.", ImageEdit)
	case capability == ImageEdit && (len(r.Sources) == 0 || len(r.Sources) > maxSources):
		return invalid("An edit takes 1 to %d source images.", maxSources)
	case len(r.Size) > maxOptionLength || len(r.Quality) > maxOptionLength || strings.ContainsFunc(r.Size+r.Quality, notInID):
		return invalid(`size and quality are single words, such as "1024x1024" and "high".`)
	}
	return checkPrompt(r.Prompt)
}

// Draw makes the image of a request that has passed Check, and stores it. A plugin can edit only what it may read.
func (s *Service) Draw(ctx context.Context, from Requester, m Model, request ImageRequest) (Image, error) {
	sources, err := s.openSources(ctx, from, request.Sources)
	if err != nil {
		return Image{}, err
	}
	defer closeAll(sources)
	if err := s.spendImage(from); err != nil {
		return Image{}, err
	}
	var picture Picture
	err = s.send(ctx, from, m, imageTimeout, func(ctx context.Context) error {
		picture, err = s.Client.Draw(ctx, m, request, sources)
		return err
	})
	if err != nil {
		return Image{}, err
	}
	image, content := Image{Width: picture.Width, Height: picture.Height}, bytes.NewReader(picture.Content)
	if from.Plugin == nil {
		image.Blob, err = s.Media.Put(ctx, from.User, content, picture.MediaType)
	} else {
		caption := []rune(request.Prompt)
		image.Blob, err = s.Media.Produce(ctx, from.User, from.Plugin, content, picture.MediaType, string(caption[:min(len(caption), maxCaptionChars)]))
	}
	return image, err
}

func unreadableSource(index int) error {
	return invalid("Source image %d is not stored media that the caller may read.", index+1)
}

func (s *Service) openSources(ctx context.Context, from Requester, references []string) (sources []Source, err error) {
	for i, reference := range references {
		blob, content, err := s.Media.Open(ctx, from.User, from.Plugin, reference)
		if err == nil {
			sources = append(sources, Source{blob, content})
		}
		switch {
		case plugin.CodeOf(err) == plugin.CodeNotFound:
			err = unreadableSource(i)
		case err == nil && (!slices.Contains(ImageTypes, blob.MediaType) || blob.Size > maxSourceBytes):
			err = invalid("Source image %d must be a PNG, JPEG, WebP or GIF of at most %d MB.", i+1, maxSourceBytes/1_000_000)
		}
		if err != nil {
			closeAll(sources)
			return nil, err
		}
	}
	return sources, nil
}

func closeAll(sources []Source) {
	for _, source := range sources {
		_ = source.Content.Close()
	}
}
