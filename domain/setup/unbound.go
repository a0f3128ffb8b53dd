package setup

import (
	"context"
	"reflect"
	"slices"

	"plughost/domain/plugin"
)

// Unbound returns the labels of the credentials that work now, for anyone, and that next would send elsewhere and so cannot use.
func (s *Store) Unbound(ctx context.Context, installed *plugin.Plugin, next *plugin.Manifest) (labels []string, err error) {
	for i := range installed.Manifest.Credentials {
		c := &installed.Manifest.Credentials[i]
		after := next.Credential(c.Key)
		if after == nil || reflect.DeepEqual(c, after) {
			continue
		}
		if lost, err := s.anyoneHas(ctx, installed, c.Key, func(saved Saved) bool { return saved.serves(c) && !saved.serves(after) }); err != nil {
			return nil, err
		} else if lost {
			labels = append(labels, c.Label)
		}
	}
	return labels, nil
}

// InUse returns the keys of the credentials that work now, for anyone.
func (s *Store) InUse(ctx context.Context, p *plugin.Plugin) (keys []string, err error) {
	for i := range p.Manifest.Credentials {
		c := &p.Manifest.Credentials[i]
		if used, err := s.anyoneHas(ctx, p, c.Key, func(saved Saved) bool { return saved.serves(c) }); err != nil {
			return nil, err
		} else if used {
			keys = append(keys, c.Key)
		}
	}
	return keys, nil
}

// anyoneHas reads past the store's memory, which is not to fill with idle members' secrets.
func (s *Store) anyoneHas(ctx context.Context, p *plugin.Plugin, key string, matches func(Saved) bool) (bool, error) {
	holders, err := s.repo.CredentialHolders(ctx, p.Installation, key)
	for _, user := range holders {
		state, err := s.repo.State(ctx, Scope{user, p})
		if err != nil || matches(state.Credentials[key]) {
			return err == nil, err
		}
	}
	return false, err
}

func (s Saved) serves(c *plugin.Credential) bool {
	return s.secret(c) != nil || slices.ContainsFunc(s.Accounts, func(a Account) bool { return s.connected(c, &a) })
}
