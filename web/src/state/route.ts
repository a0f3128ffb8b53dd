import { signal } from "@preact/signals";
import { pluginTabs } from "./pluginTabs";

export type PluginTab = (typeof pluginTabs)[number] | "view";

export const settingsPages = ["appearance", "tokens", "providers", "access", "phone", "embedding"] as const;
export const listPages = ["plugins", "market", "activity", "sessions", "members"] as const;

export type SettingsPage = (typeof settingsPages)[number];
type ListPage = (typeof listPages)[number];

/** The card that a link from an agent asks for. */
export type LinkedCard = { kind: "setup" } | { kind: "approval"; tool: string; session?: string };

export type Route =
  | { page: "welcome" | SettingsPage }
  // These keep their own state, such as a search or an open entry, in the query.
  | { page: ListPage; query?: Record<string, string> }
  | { page: "plugin"; pluginId: string; tab?: PluginTab; view?: string; opens?: LinkedCard };

export const route = signal(currentRoute());

addEventListener("popstate", () => {
  route.value = currentRoute();
});

export const isSettings = ({ page }: Route) => settingsPages.some((known) => known === page);

export function hrefOf(target: Route): string {
  if (target.page === "plugin" && target.view) return `/plugins/${target.pluginId}/views/${target.view}`;
  if (target.page === "plugin") return `/plugins/${target.pluginId}${target.tab ? `/${target.tab}` : ""}`;
  if (isSettings(target)) return `/settings/${target.page}`;
  const query = "query" in target ? new URLSearchParams(target.query).toString() : "";
  return target.page === "welcome" ? "/" : `/${target.page}${query && `?${query}`}`;
}

export function navigate(target: Route, how: "pushState" | "replaceState" = "pushState") {
  const href = hrefOf(target);
  if (href !== location.pathname + location.search) history[how](null, "", href);
  route.value = target;
}

export function routeAt({ pathname, searchParams }: URL): Route | undefined {
  // The ids of plugins and views have no character that a path would escape.
  const [, section, name, tab, view] = pathname.split("/");
  if (!name) {
    if (section === "settings") return { page: "appearance" };
    const page = listPages.find((known) => known === section);
    return page && { page, query: Object.fromEntries(searchParams) };
  }
  switch (section) {
    case "settings": {
      const page = settingsPages.find((known) => known === name);
      return page && { page };
    }
    case "plugins":
      if (tab === "views" && view) return { page: "plugin", pluginId: name, tab: "view", view };
      return { page: "plugin", pluginId: name, tab: pluginTabs.find((known) => known === tab) };
    case "setup":
      return { page: "plugin", pluginId: name, opens: { kind: "setup" } };
    case "approve": {
      const [tool, session] = [searchParams.get("tool") ?? "", searchParams.get("session") || undefined];
      return { page: "plugin", pluginId: name, opens: { kind: "approval", tool, session } };
    }
  }
}

function currentRoute(): Route {
  return routeAt(new URL(location.href)) ?? { page: "welcome" };
}
