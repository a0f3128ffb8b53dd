package server

import (
	"context"
	"net/http"
	"slices"

	"plughost/domain/permission"
	"plughost/handlers/console"
	"plughost/server/egress"
	"plughost/server/logging"
	"plughost/server/openid"
)

// wireTeam comes before whatever asks who is an administrator.
func (h *Host) wireTeam(ctx context.Context) error {
	s, settings := &h.services, h.config.OIDC
	s.team = &permission.Team{
		Authority: s.edge.Authority, Repo: s.db, Hub: s.hub, Admission: settings.admission(), SignInLifetime: settings.SignInLifetime,
	}
	if h.config.Team() {
		client := openid.Client{
			Issuer: settings.Issuer, ID: settings.ClientID, Scopes: listOf(settings.Scopes), TrustEmail: settings.TrustEmail,
			RedirectURL: h.URL + console.SignInCallback,
		}
		if settings.MemberGroups != "" {
			client.GroupsClaim = settings.GroupsClaim
		}
		var err error
		if client.Secret, err = settings.secret(); err != nil {
			return err
		}
		s.team.Provider = openid.New(client, namedByOwner{egress.New("plughost/" + h.config.Version)}, logging.Sparing(s.log))
		if err := s.db.PrepareForTeam(ctx); err != nil {
			return err
		}
	}
	if err := s.team.Load(ctx); err != nil {
		return err
	}
	if !h.config.Team() && slices.ContainsFunc(s.edge.Authority.Members(), func(m permission.Member) bool { return m.Status == permission.Active }) {
		s.log.Warn("the database has members, whose tokens are refused until --oidc-issuer is set")
	}
	if s.link != nil {
		s.team.Join(s.link)
	}
	return nil
}

// namedByOwner reaches a provider on the team's own network too.
type namedByOwner struct{ http.RoundTripper }

func (n namedByOwner) RoundTrip(request *http.Request) (*http.Response, error) {
	return n.RoundTripper.RoundTrip(request.WithContext(egress.Named(request.Context())))
}
