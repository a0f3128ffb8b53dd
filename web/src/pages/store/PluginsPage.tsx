import { Plus, Store } from "lucide-preact";
import { useMemo } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import type { PluginSummary } from "../../api/types";
import { t } from "../../i18n";
import { RouteLink } from "../../shell/RouteLink";
import { isAdmin } from "../../state/host";
import { pluginName, plugins, refreshPlugins } from "../../state/plugins";
import { navigate } from "../../state/route";
import { Button } from "../../ui/Button";
import { Failed } from "../../ui/Failed";
import { Loading } from "../../ui/Loading";
import { PageHead } from "../../ui/PageHead";
import { VirtualList } from "../../ui/VirtualList";
import { PluginIcon } from "../plugin/PluginIcon";
import { StateChip } from "../plugin/StateChip";
import { shownVersion } from "../plugin/versions/origin";
import { filterNames, filters, matching } from "./filters";
import { dotted } from "./format";
import { Installer, installWays } from "./install/Installer";
import { Pills } from "./Pills";
import { PluginSwitch } from "./PluginSwitch";
import { routeWith } from "./query";
import { SearchBox } from "./SearchBox";
import type { Query } from "./types";
import "./store.css";

const rowHeight = 65;

export function PluginsPage({ query = {} }: { query?: Query }) {
  const change = (changes: Partial<Query>) => navigate(routeWith("plugins", { ...query, ...changes }), "replaceState");
  const way = installWays.find((known) => known === query.install);
  const loaded = plugins.value;
  return (
    <div class="store">
      <div class="store-head">
        <PageHead title={t("installed.title")} lead={t(isAdmin.value ? "installed.lead" : "team.pluginsLead")} />
        {isAdmin.value && (
          <div class="actions">
            <RouteLink class="button secondary" to={{ page: "market" }}>
              <Store />
              {t("installed.browse")}
            </RouteLink>
            <button
              type="button"
              class="button primary"
              aria-expanded={Boolean(way)}
              onClick={() => change({ install: way ? undefined : "file" })}
            >
              <Plus />
              {t("install.open")}
            </button>
          </div>
        )}
      </div>
      {isAdmin.value && <Installer way={way} onWay={(install) => change({ install })} />}
      {!loaded && <Loading />}
      {loaded?.error && <Failed error={loaded.error} onRetry={() => refreshPlugins()} />}
      {loaded?.data && <Installed all={loaded.data} query={query} onChange={change} />}
    </div>
  );
}

interface InstalledProps {
  all: PluginSummary[];
  query: Query;
  onChange(changes: Partial<Query>): void;
}

function Installed({ all, query: { q = "", state }, onChange }: InstalledProps) {
  const filter = filterNames.find((name) => name === state) ?? "all";
  const found = useMemo(() => matching(all, q), [all, q]);
  const passing = found.filter(filters[filter]);
  // Services change apart from the list, and may change what passes.
  const shown = useMemo(() => passing, [found, passing.map(({ id }) => id).join()]);
  const options = filterNames
    .map((value) => ({ value, text: t(`installed.filter.${value}`), count: found.filter(filters[value]).length }))
    .filter(({ value, count }) => count > 0 || value === "all" || value === filter);
  if (all.length === 0) {
    return (
      <div class="store-empty">
        <h2>{t("installed.none")}</h2>
        <p class="muted">{t(isAdmin.value ? "installed.noneHint" : "team.noPlugins")}</p>
      </div>
    );
  }
  return (
    <div class="stacked">
      <SearchBox label={t("installed.search")} value={q} onSearch={(q) => onChange({ q })} />
      <Pills
        label={t("installed.filters")}
        options={options}
        chosen={filter}
        onChoose={(state) => onChange({ state: state === "all" ? undefined : state })}
      />
      <p class="visually-hidden" role="status">
        {t("market.total", { total: shown.length })}
      </p>
      {shown.length > 0 ? (
        <VirtualList
          items={shown}
          label={t("installed.list")}
          keyOf={({ id }) => id}
          rowHeight={rowHeight}
          class="panel store-list"
        >
          {(plugin) => <Row plugin={plugin} />}
        </VirtualList>
      ) : (
        <div class="store-empty">
          <h2>{t("installed.noMatch")}</h2>
          <div class="actions">
            <Button onClick={() => onChange({ q: undefined, state: undefined })}>{t("installed.showAll")}</Button>
            {q && isAdmin.value && (
              <RouteLink class="button secondary" to={routeWith("market", { q })}>
                {t("market.search")}
              </RouteLink>
            )}
          </div>
        </div>
      )}
    </div>
  );
}

function Row({ plugin }: { plugin: PluginSummary }) {
  const { id, enabled, error, description } = plugin;
  const name = pluginName(id);
  const version = shownVersion(plugin);
  const options = { params: { path: { id } } };
  return (
    <div class="store-row">
      <PluginIcon plugin={plugin} />
      <div class="store-row-text">
        <div class="labelled">
          <RouteLink class="store-name" to={{ page: "plugin", pluginId: id }}>
            {name}
          </RouteLink>
          {version && <span class="hint">{version}</span>}
          <StateChip plugin={plugin} all />
        </div>
        <p class={error ? "error-text store-line" : "hint store-line"}>
          {error || description || dotted(id !== name && id, plugin.author, plugin.source)}
        </p>
      </div>
      {isAdmin.value && (
        <PluginSwitch
          pluginId={id}
          label={t("installed.enable", { name })}
          on={enabled}
          onSwitch={(on) => unwrap(api.POST(on ? "/v1/plugins/{id}/enable" : "/v1/plugins/{id}/disable", options))}
        />
      )}
    </div>
  );
}
