import { signal } from "@preact/signals";
import { followEvents } from "../api/events";
import { forgetToken } from "../api/token";
import type { HostEvent, Outcome } from "../api/types";
import { describeOutcome } from "../cards/wording";
import { forgetStorage } from "../frames/keptStorage";
import { coalesce } from "./coalesce";
import { isAdmin, isOwner, loadHost } from "./host";
import { announce } from "./hostEvents";
import { putCard, recheckCards, removeCard, replaceCards } from "./interactions";
import { members } from "./members";
import { notice } from "./notice";
import { applyToPanels, views } from "./panels";
import { dropNotices } from "./pluginNotices";
import { refreshPlugins, refreshSelected, selectedId } from "./plugins";
import { applyToPluginUi, refreshPluginUi } from "./pluginUi";
import { grants, providers } from "./settings";
import { chooseWorkspace } from "./workspaces";

export const connection = signal<"connecting" | "live" | "reconnecting">("connecting");

/** Keeps the stores current for one token, until the returned function is called. */
export function goLive(token: string): () => void {
  connection.value = "connecting";
  const stopEvents = followEvents(token, {
    onEvent: apply,
    onRevoked: () => forgetToken(token),
    onDrop() {
      connection.value = "reconnecting";
      // A browser hides why a handshake failed. This request tells a revoked token from a stopped host.
      loadHost();
    },
  });
  const stopSelection = selectedId.subscribe(refreshSelected);
  const stopRole = isOwner.subscribe(refreshOwnersViews);
  const stopRank = isAdmin.subscribe(refreshSelected);
  addEventListener("focus", recheckCards);
  loadHost();
  refreshPlugins();
  return () => {
    stopEvents();
    stopSelection();
    stopRole();
    stopRank();
    dropNotices(() => true);
    removeEventListener("focus", recheckCards);
    replaceCards([]);
  };
}

function refreshOwnersViews() {
  refreshSelected();
  refreshPluginUi();
  providers.refresh();
  grants.refresh();
  views.refresh();
  members.refresh();
}

function apply(event: HostEvent) {
  applyToPluginUi(event);
  applyToPanels(event);
  announce(event);
  switch (event.type) {
    case "snapshot":
      connection.value = "live";
      replaceCards(event.data.interactions);
      loadHost();
      refreshPlugins();
      refreshOwnersViews();
      break;
    case "interaction.request":
    case "interaction.update":
      putCard(event.data);
      break;
    case "interaction.dismissed":
      dismiss(event.data.requestId, event.data.reason);
      break;
    case "providers.changed":
      providers.refresh();
      refreshPlugins();
      refreshSelected();
      break;
    case "members.changed":
      // First the rank, since one who was just demoted would be refused the list.
      loadHost().then(members.refresh);
      break;
    case "grants.changed":
      grants.refresh();
      refreshSelected();
      break;
    case "plugin.changed":
      followPlugin(event.data.pluginId, event.data.reason);
  }
}

/** A plugin may register and unregister tools as often as it likes. */
const contributionsPauseMs = 1000;

const refreshContributions = coalesce(async () => refreshSelected(), contributionsPauseMs);

function followPlugin(pluginId: string, reason: string) {
  // No page shows either of these, and plugins raise them often.
  if (reason === "service" || reason === "settings") return;
  const shown = pluginId === selectedId.peek();
  if (reason === "contributions") return shown && refreshContributions();
  if (reason === "uninstall") {
    grants.refresh();
    chooseWorkspace(pluginId, undefined);
    forgetStorage(pluginId);
  }
  refreshPlugins(pluginId);
  views.refresh();
  if (shown) refreshSelected();
}

function dismiss(requestId: string, reason: Outcome) {
  const card = removeCard(requestId);
  // The user caused neither of these endings, and may have been away for the moment that the card showed it.
  if (card?.waiting && (reason === "timeout" || reason === "unavailable")) {
    notice.value = { tone: "danger", text: `${card.ghost.name}: ${describeOutcome(card, reason)}` };
  }
}
