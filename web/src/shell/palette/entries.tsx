import { PanelTop, Play } from "lucide-preact";
import type { ComponentChild } from "preact";
import { t } from "../../i18n";
import { PluginIcon } from "../../pages/plugin/PluginIcon";
import { mayVisit } from "../../state/allowed";
import { type Command, runCommand, wordsFor } from "../../state/commands";
import { showPanel, views } from "../../state/panels";
import { pluginName, plugins } from "../../state/plugins";
import { isSettings, listPages, settingsPages } from "../../state/route";
import { placeIcons } from "../places";
import { goTo } from "../RouteLink";
import { describeKeys } from "./keys";
import { bindings } from "./shortcuts";
import type { FoundCommands } from "./useCommands";

/** Of each kind but commands and pages. Typing on narrows the rest. */
const mostShown = 6;

export interface Entry {
  key: string;
  icon: ComponentChild;
  title: string;
  /** Whose it is, in the console's words. */
  detail?: string;
  keys?: string;
  choose(): void;
}

export function groupsFor(query: string, { recent, matches }: FoundCommands): { title: string; entries: Entry[] }[] {
  const words = folded(query).split(/\s+/);
  const fits = (...texts: string[]) => {
    const text = folded(texts.join(" "));
    return words.every((word) => text.includes(word));
  };
  const lately = recent.slice(0, mostShown);
  const others = matches.filter(({ id }) => !lately.some((command) => command.id === id));
  const pages = { title: t("palette.pages"), entries: pageEntries(fits) };
  const commands = { title: t("palette.commands"), entries: others.map(commandEntry) };
  return [
    { title: t("palette.recent"), entries: lately.map(commandEntry) },
    // A command cannot take the first place from a page by copying its name.
    ...(query ? [pages, commands] : [commands, pages]),
    { title: t("place.plugins"), entries: pluginEntries(fits) },
    { title: t("palette.panels"), entries: panelEntries(fits) },
  ].filter(({ entries }) => entries.length > 0);
}

type Fits = (...texts: string[]) => boolean;

const folded = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

function commandEntry(command: Command): Entry {
  const bound = bindings.value.find((binding) => binding.command.id === command.id && !binding.refusal);
  return {
    key: `command/${command.id}`,
    icon: <Play />,
    title: command.title,
    detail: wordsFor(command).name,
    keys: bound && describeKeys(bound.chord),
    choose: () => runCommand(command),
  };
}

function pageEntries(fits: Fits): Entry[] {
  return (["welcome", ...listPages, ...settingsPages] as const).filter(mayVisit).flatMap((page) => {
    const [title, Icon] = [t(`place.${page}`), placeIcons[page]];
    const detail = isSettings({ page }) ? t("place.settings") : "";
    return fits(title, detail) ? { key: page, icon: <Icon />, title, detail, choose: () => goTo({ page }) } : [];
  });
}

function pluginEntries(fits: Fits): Entry[] {
  const found = (plugins.value?.data ?? []).filter(({ id, name }) => fits(name, id));
  return found.slice(0, mostShown).map((plugin) => ({
    key: `plugin/${plugin.id}`,
    icon: <PluginIcon plugin={plugin} />,
    title: pluginName(plugin.id),
    choose: () => goTo({ page: "plugin", pluginId: plugin.id }),
  }));
}

function panelEntries(fits: Fits): Entry[] {
  const panels = (plugins.value?.data ?? [])
    .filter(({ enabled, hasPanel, name }) => enabled && hasPanel && fits(name, t("palette.panel")))
    .map(({ id }) => ({ key: `panel/${id}`, pluginId: id, title: t("palette.panel"), choose: () => showPanel(id) }));
  const offered = (views.state.value?.data ?? [])
    .filter(({ title, pluginId }) => fits(title, pluginName(pluginId)))
    .map(({ id, pluginId, viewId, title }) => ({
      key: `view/${id}`,
      pluginId,
      title,
      choose: () => goTo({ page: "plugin", pluginId, tab: "view", view: viewId }),
    }));
  return [...panels.slice(0, mostShown), ...offered.slice(0, mostShown)].map(({ pluginId, ...entry }) => ({
    ...entry,
    icon: <PanelTop />,
    detail: pluginName(pluginId),
  }));
}
