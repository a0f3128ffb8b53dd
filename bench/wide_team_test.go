package bench

import (
	"fmt"
	"testing"

	"plughost/e2e/harness"
	"plughost/e2e/standin/idp"
)

func newWideTeam(b *testing.B, members int) *harness.Team {
	team := harness.StartTeam(b)
	for i := range members {
		team.SignIn(fmt.Sprintf("member-%d@example.com", i))
	}
	return team
}

// members runs on the team's host, so that every other figure stays a personal install's.
func (w *wide) members() {
	personal := w.Host
	w.Host = w.team.Host
	defer func() { w.Host = personal }()
	email := fmt.Sprintf("new-%d@example.com", w.round)
	id := w.rest("POST /v1/members", M{"email": email}, "invited").Text("id")
	w.rest("GET /v1/sign-in", nil, "provider")
	w.rest("POST /v1/sign-in/begin", nil, "attempt")
	w.rest("POST /v1/sign-in/finish", w.team.People.Answer(w.Host, idp.Person{Email: email}), "expiresAt")
	w.rest("GET /v1/members", nil, email)
	w.rest("GET /v1/audit?user=all, the whole team's", nil, id)
	w.rest("PATCH /v1/members/"+id, M{"admin": true}, `"admin":true`)
	w.rest("DELETE /v1/members/"+id, nil, saysOK)

	w.cli("member add "+email, "can sign in")
	w.cli("member list", email)
	w.cli("member promote "+email, "administrator")
	w.cli("member demote "+email, "role member")
	w.cli("member remove --yes "+email, "Removed")
}
