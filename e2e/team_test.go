package e2e

import (
	"testing"

	"plughost/e2e/harness"
)

func TestAdministratorsChooseWhoElseIs(t *testing.T) {
	t.Parallel()
	team := harness.StartTeam(t)
	ada, bob := team.Admin("ada@example.com"), team.SignIn("bob@example.com")
	ada.Get("/v1/host").Expect(t, "team", "true", "user.admin", "true", "user.email", "ada@example.com")
	bob.Do("GET", "/v1/members", nil).Fails(t, 403, "PERMISSION_DENIED")
	ada.OK("PATCH", "/v1/members/"+bob.UserID(), M{"admin": true})
	bob.Get("/v1/members").Expect(t, "members.#", "2")
}
