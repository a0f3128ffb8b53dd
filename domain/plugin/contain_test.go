package plugin

import (
	"errors"
	"strings"
	"testing"
)

func TestAContainedPanicIsAnErrorThatQuotesNothing(t *testing.T) {
	_, err := Contained(func() (int, error) { panic("the-key") })
	if coded, ok := errors.AsType[*Error](err); !ok || coded.Code != CodeInternal || strings.Contains(coded.Message, "the-key") {
		t.Fatalf("got %v", err)
	}
}
