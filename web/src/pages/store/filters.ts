import type { PluginSummary } from "../../api/types";
import { isAdmin } from "../../state/host";
import { servicesOf } from "../../state/services";

export const filters = {
  all: () => true,
  needsSetup: ({ enabled, needsSetup }) => enabled && needsSetup,
  running: ({ state }) => state === "running" || state === "starting",
  services: ({ id }) => servicesOf(id).length > 0,
  error: ({ id, enabled, state }) =>
    (enabled && (state === "crashed" || state === "fused" || state === "load_error")) ||
    servicesOf(id).some((service) => service.state === "failed"),
  update: ({ updateAvailable }) => Boolean(updateAvailable) && isAdmin.value,
  yanked: ({ yanked }) => Boolean(yanked),
  disabled: ({ enabled }) => !enabled,
} satisfies Record<string, (plugin: PluginSummary) => boolean>;

export const filterNames = Object.keys(filters) as (keyof typeof filters)[];

const fold = (text: string) => text.normalize("NFKC").toLowerCase();

const searchTexts = new WeakMap<PluginSummary, string>();

function searchText(plugin: PluginSummary): string {
  const text = searchTexts.get(plugin) ?? fold([plugin.name, plugin.id, plugin.author, plugin.description].join("\n"));
  searchTexts.set(plugin, text);
  return text;
}

/** The plugins that have every word of `text` in their name, id, author or description. */
export function matching(plugins: PluginSummary[], text: string): PluginSummary[] {
  const words = fold(text).split(/\s+/).filter(Boolean);
  return plugins.filter((plugin) => words.every((word) => searchText(plugin).includes(word)));
}
