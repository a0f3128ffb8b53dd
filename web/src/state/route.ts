import { signal } from "@preact/signals";

const pluginTabs = ["credentials", "settings", "panel", "policy"] as const;

export type PluginTab = (typeof pluginTabs)[number] | "view";

/** The card that a link from an agent asks for. */
export type LinkedCard = { kind: "setup" } | { kind: "approval"; tool: string; session?: string };

export type Route =
  | { page: "welcome" | "providers" | "access" }
  | { page: "plugin"; pluginId: string; tab?: PluginTab; view?: string; opens?: LinkedCard };

export const route = signal(currentRoute());

addEventListener("popstate", () => {
  route.value = currentRoute();
});

export function hrefOf(target: Route): string {
  if (target.page === "plugin" && target.view) return `/plugins/${target.pluginId}/views/${target.view}`;
  if (target.page === "plugin") return `/plugins/${target.pluginId}${target.tab ? `/${target.tab}` : ""}`;
  return target.page === "welcome" ? "/" : `/settings/${target.page}`;
}

export function navigate(target: Route, how: "pushState" | "replaceState" = "pushState") {
  const href = hrefOf(target);
  if (href !== location.pathname) history[how](null, "", href);
  route.value = target;
}

export function routeAt({ pathname, searchParams }: URL): Route | undefined {
  // The ids of plugins and views have no character that a path would escape.
  const [, section, name, tab, view] = pathname.split("/");
  if (!name) return undefined;
  switch (section) {
    case "settings":
      return name === "providers" || name === "access" ? { page: name } : undefined;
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
