package edge

import (
	"context"
	"errors"
	"log/slog"

	"plughost/domain/manual"
	"plughost/domain/plugin"
)

// ManualFailure is the body of every error of ghost_manual, which keeps the members of a success.
type ManualFailure struct {
	Failure `json:",embed"`
	Manual  []plugin.Document `json:"manual"`
	Content string            `json:"content"`
}

// DescribeManual is Describe for ghost_manual.
func DescribeManual(ctx context.Context, log *slog.Logger, err error) *ManualFailure {
	failure := &ManualFailure{Failure: *Describe(ctx, log, err)}
	if miss, ok := errors.AsType[*manual.Miss](err); ok {
		failure.Manual = miss.Candidates
	}
	return failure
}
