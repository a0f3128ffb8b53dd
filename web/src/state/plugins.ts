import { computed, signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import { describeError, Refusal } from "../api/errors";
import type { ConnectionsStatus, OAuthStatus, PluginDetail, PluginSummary, Sandbox, SecretStatus } from "../api/types";
import { coalesce } from "./coalesce";
import { isAdmin, isOwner } from "./host";
import { onHostEvent } from "./hostEvents";
import { route } from "./route";

export type Loaded<T> = { data: T; error?: undefined } | { data?: undefined; error: string };

export interface PluginView {
  plugin: PluginDetail;
  secrets: SecretStatus[];
  oauth: OAuthStatus[];
  connections: ConnectionsStatus[];
  grants: Sandbox;
}

export const plugins = signal<Loaded<PluginSummary[]> | null>(null);

const byId = computed(() => new Map(plugins.value?.data?.map((plugin) => [plugin.id, plugin])));

export const pluginById = (id: string) => byId.value.get(id);

const nameCounts = computed(() => {
  const counts = new Map<string, number>();
  for (const { name } of plugins.value?.data ?? []) counts.set(name, (counts.get(name) ?? 0) + 1);
  return counts;
});

/** The id stands in for a name that several have, as servers of several clients or projects do. */
export function pluginName(id: string, name = pluginById(id)?.name): string {
  if (name === undefined) return id;
  const own = pluginById(id)?.name === name ? 1 : 0;
  return (nameCounts.value.get(name) ?? 0) > own ? id : name;
}

export const selectedId = computed(() => (route.value.page === "plugin" ? route.value.pluginId : null));

const lastView = signal<({ id: string } & Loaded<PluginView>) | null>(null);

/** The selected plugin, or null while it loads. */
export const selected = computed(() => (lastView.value?.id === selectedId.value ? lastView.value : null));

export const reloadPlugin = (id: string) => unwrap(api.POST("/v1/plugins/{id}/reload", { params: { path: { id } } }));

/** Past this many changed plugins, the whole list costs less than a request for each. */
const mostLoadedSingly = 6;

const collator = new Intl.Collator(undefined, { numeric: true });

let stale: Set<string> | "all" = new Set();

/** Loads the list again, or with an id only that plugin. */
export function refreshPlugins(id?: string) {
  if (id === undefined) stale = "all";
  else if (stale !== "all") stale.add(id);
  loadStale();
}

const loadStale = coalesce(async () => {
  const wanted = stale;
  stale = new Set();
  const known = plugins.peek()?.data;
  try {
    // A viewer may read only the list.
    const singly = known && isOwner.peek() && wanted !== "all" && wanted.size <= mostLoadedSingly;
    const list = singly ? await withReloaded(known, wanted) : (await unwrap(api.GET("/v1/plugins"))).plugins;
    plugins.value = { data: list.toSorted((a, b) => collator.compare(a.name, b.name) || collator.compare(a.id, b.id)) };
  } catch (error) {
    // A list that is already shown stays: reconnecting, or the next change, loads it again.
    stale = "all";
    if (!known) plugins.value = { error: describeError(error) };
  }
});

async function withReloaded(known: PluginSummary[], ids: Set<string>): Promise<PluginSummary[]> {
  const reloaded = await Promise.all(
    [...ids].map(async (id) => {
      const answer = api.GET("/v1/plugins/{id}", { params: { path: { id } } });
      return (await answer).response.status === 404 ? [] : [await unwrap(answer)];
    }),
  );
  return [...known.filter(({ id }) => !ids.has(id)), ...reloaded.flat()];
}

// A provider's read changes which plugins are marked as yanked, or as having an update.
onHostEvent(({ type }) => {
  if (type === "market.changed" || type === "market.updateAvailable") refreshPlugins();
});

export const refreshSelected = coalesce(async () => {
  const id = selectedId.peek();
  if (!id || !isOwner.peek()) return;
  const options = { params: { path: { id } } };
  try {
    const [plugin, { secrets }, { oauth }, { connections }, { grants }] = await Promise.all([
      unwrap(api.GET("/v1/plugins/{id}", options)),
      unwrap(api.GET("/v1/plugins/{id}/secrets", options)),
      unwrap(api.GET("/v1/plugins/{id}/oauth", options)),
      unwrap(api.GET("/v1/plugins/{id}/connections", options)),
      isAdmin.peek() ? unwrap(api.GET("/v1/plugins/{id}/sandbox", options)) : { grants: {} },
    ]);
    lastView.value = { id, data: { plugin, secrets, oauth, connections, grants } };
  } catch (error) {
    // A page that is open outlasts a host that is briefly away.
    if (error instanceof Refusal || !selected.peek()?.data) lastView.value = { id, error: describeError(error) };
  }
});
