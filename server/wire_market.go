package server

import (
	"context"

	"plughost/domain/importer"
	"plughost/domain/market"
	"plughost/domain/plugin"
	"plughost/handlers/edge"
	"plughost/server/datadir"
	"plughost/storage"
)

func defaultProviders() []market.Provider {
	return []market.Provider{
		{Name: "Examples", Kind: market.KindBundled},
		{Name: "PI-Desktop", Kind: market.KindCatalog, URL: "https://raw.githubusercontent.com/vastsa/pi-desktop-plugins/main/catalog.json"},
		{Name: "Cindy", Kind: market.KindGit, URL: "https://github.com/makecindy/cindy-official-plugins"},
		{Name: "MCP Registry", Kind: market.KindRegistry, URL: "https://registry.modelcontextprotocol.io"},
	}
}

func (h *Host) wireMarket(ctx context.Context) error {
	s := &h.services
	s.market = &market.Market{
		Sources: h.wireCatalogs(), Repo: s.db, Cache: storage.Catalogues{Dir: s.dir.Path(datadir.Catalogues)}, Registry: s.registry,
		Hub: s.hub, Admins: s.edge.Authority.Admins, Changes: s.changes, Defaults: defaultProviders(), Offer: importer.Folders(s.store.Machine).Offer,
		Describe:         func(ctx context.Context, err error) *plugin.Error { return &edge.Describe(ctx, s.log, err).Error },
		CredentialsInUse: s.store.InUse,
		UpdateInterval:   h.config.UpdateInterval, Log: s.log,
	}
	if s.link != nil {
		s.market.Join(s.link)
	}
	if err := s.market.Start(ctx); err != nil {
		return err
	}
	h.onClose(s.market.Close)
	return nil
}
