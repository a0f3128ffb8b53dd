import { isAdmin, isTeam } from "./host";
import type { PluginTab, Route } from "./route";

/** Whether a page has anything that the host would not refuse this person. */
export function mayVisit(page: Route["page"]): boolean {
  return page === "members" ? isAdmin.value && isTeam.value : page !== "market" || isAdmin.value;
}

export const mayOpenTab = (tab?: PluginTab) => isAdmin.value || (tab !== "policy" && tab !== "versions");
