package models

import (
	"time"

	"golang.org/x/time/rate"

	"plughost/domain/plugin"
)

// imagesAnHour is more than a person asks for, and bounds what a model or plugin in a loop can spend.
const imagesAnHour = 120

// spendImage takes one image from the requester's allowance, which refills evenly.
func (s *Service) spendImage(from Requester) error {
	allowance, _ := s.imagesOf.LoadOrStore(from.key(), rate.NewLimiter(rate.Every(time.Hour/imagesAnHour), imagesAnHour))
	if !allowance.(*rate.Limiter).Allow() {
		return plugin.Errorf(plugin.CodeRateLimited,
			"Each token and plugin may ask for %d images an hour. This request was not sent; there is room for a new one every %s.", imagesAnHour, time.Hour/imagesAnHour)
	}
	return nil
}
