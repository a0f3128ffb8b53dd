package permission

import (
	"strings"
	"sync/atomic"
	"testing"
)

func TestTokensShareTheHostsBytesAndSmallRequestsNeedNone(t *testing.T) {
	var ofHost atomic.Int64
	newToken := func() *Token { return &Token{load: &load{ofHost: &ofHost}} }
	var full *Token
	for range maxBytesOfHost / maxBytesOfToken {
		if full = newToken(); full.Hold(0, maxBytesOfToken) != nil {
			t.Fatal("a token was refused its share")
		}
	}
	late := newToken()
	if err := late.Hold(0, smallRequest+1); err == nil || !strings.HasPrefix(err.Error(), "The host's") {
		t.Errorf("past the host's limit: %v", err)
	}
	if err := full.Hold(0, smallRequest); err != nil {
		t.Errorf("a small request: %v", err)
	}
	full.Release(maxBytesOfToken)
	if err := late.Hold(0, maxBytesOfToken); err != nil {
		t.Errorf("after a release: %v", err)
	}
}

func TestAFullLaneLeavesTheOthersOpen(t *testing.T) {
	token := &Token{load: new(load)}
	for _, lane := range []Lane{Calls, Management, Following} {
		for i := range lanes[lane].most {
			if err := token.Enter(lane); err != nil {
				t.Fatalf("request %d: %v", i, err)
			}
		}
		if token.Enter(lane) == nil {
			t.Errorf("%s have no limit", lanes[lane].name)
		}
		if token.Leave(lane); token.Enter(lane) != nil {
			t.Errorf("%s do not give their places back", lanes[lane].name)
		}
	}
}
