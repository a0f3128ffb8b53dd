import { signal } from "@preact/signals";

const storageKey = (pluginId: string) => `plughost.workspace.${pluginId}`;

/** What this tab has used. Another tab's choice counts from the next load on, so it never reloads a page here. */
const inUse = new Map<string, { value: string | undefined }>();

function choiceFor(pluginId: string) {
  const choice = inUse.get(pluginId) ?? signal(localStorage.getItem(storageKey(pluginId)) ?? undefined);
  inUse.set(pluginId, choice);
  return choice;
}

/** The folder that a plugin's panel and views work on in this browser. */
export const workspaceOf = (pluginId: string) => choiceFor(pluginId).value;

export function chooseWorkspace(pluginId: string, path: string | undefined) {
  if (path) localStorage.setItem(storageKey(pluginId), path);
  else localStorage.removeItem(storageKey(pluginId));
  choiceFor(pluginId).value = path;
}
