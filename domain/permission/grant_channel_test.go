package permission

import (
	"testing"

	"plughost/domain/event"
)

func TestAChannelsGrantsEndWithIt(t *testing.T) {
	g := &Grants{changes: &event.Changes{}, passing: map[string]*sessionRights{}}
	right, ended, namesake := Right{Kind: GrantTool, Subject: "send"}, &Session{ID: "mcp_1", TokenID: "a"}, &Session{ID: "mcp_1", TokenID: "b"}
	g.AllowForSession(ended, right)
	g.AllowForSession(namesake, right)
	g.EndChannel(Caller{Token: &Token{ID: "a"}, Channel: "mcp_1"})
	if g.Has(right, ended) || !g.Has(right, namesake) {
		t.Fatalf("these sessions hold grants: %v", g.passing)
	}
}
