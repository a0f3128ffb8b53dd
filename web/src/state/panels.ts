import { computed, signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import type { HostEvent } from "../api/types";
import { guardedControls } from "../frames/useFocusGuard";
import { openCardCount } from "./interactions";
import { addNotice, dropNotices } from "./pluginNotices";
import { resource } from "./resource";
import { hrefOf, navigate, route } from "./route";
import { chooseWorkspace, workspaceOf } from "./workspaces";

/** A plugin that opens its panel more often than this gets an offer, so that it cannot hold the user on its page. */
const takeoverIntervalMs = 10_000;

export const views = resource(async () => (await unwrap(api.GET("/v1/views"))).views);

export const viewsOf = (id: string) => views.state.value?.data?.filter(({ pluginId }) => pluginId === id) ?? [];

/** Why the panel or view on this page is not shown, if it is not. */
export const closedBecause = signal<"closed" | "crashed" | null>(null);

/** Rises when the page that is shown must be loaded afresh. */
export const pageLoads = signal(0);

/** Rises when the plugin that is shown may have lost or regained the right to its pages. */
export const rightsChanges = signal(0);

computed(() => hrefOf(route.value)).subscribe(() => {
  closedBecause.value = null;
});

const lastTakeover = new Map<string, number>();

export function reloadPage() {
  closedBecause.value = null;
  pageLoads.value++;
}

export function showPanel(pluginId: string, workspace?: string) {
  dropOffer(pluginId);
  if (workspace) chooseWorkspace(pluginId, workspace);
  if (!shows(pluginId, "panel")) {
    navigate({ page: "plugin", pluginId, tab: "panel" });
    scrollTo(0, 0);
  } else if (closedBecause.peek()) reloadPage();
}

/** Opens and closes panels and views as the host's events say. */
export function applyToPanels(event: HostEvent) {
  switch (event.type) {
    case "ui.openPanel":
      return openOrOffer(event.data.pluginId, event.data.workspace);
    case "ui.closePanel":
      dropOffer(event.data.pluginId);
      if (shows(event.data.pluginId, "panel")) closedBecause.value = "closed";
      return;
    case "plugin.changed": {
      const { pluginId, reason } = event.data;
      if (!shows(pluginId, "panel") && !shows(pluginId, "view")) return;
      if (reason === "crash") closedBecause.value = "crashed";
      if (reason === "permissions" || reason === "disable") rightsChanges.value++;
      if (reason === "reload" || (reason === "enable" && closedBecause.peek())) reloadPage();
    }
  }
}

function openOrOffer(pluginId: string, workspace?: string) {
  const there = shows(pluginId, "panel");
  if (there && (!workspace || workspace === workspaceOf(pluginId))) return showPanel(pluginId);
  // Nothing tells whether the user is typing inside a frame that has the focus.
  const busy = openCardCount.peek() > 0 || document.activeElement?.matches(`${guardedControls}, iframe, dialog *`);
  if (busy || Date.now() - (lastTakeover.get(pluginId) ?? 0) < takeoverIntervalMs) {
    return addNotice({ kind: "panel", pluginId, workspace });
  }
  lastTakeover.set(pluginId, Date.now());
  showPanel(pluginId, workspace);
}

function shows(pluginId: string, tab: "panel" | "view"): boolean {
  const current = route.peek();
  return current.page === "plugin" && current.pluginId === pluginId && current.tab === tab;
}

function dropOffer(pluginId: string) {
  dropNotices((notice) => notice.kind === "panel" && notice.pluginId === pluginId);
}
