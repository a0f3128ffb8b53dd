import { signal } from "@preact/signals";

export type Route = { page: "welcome" } | { page: "plugin"; pluginId: string; openSetup?: boolean };

export const route = signal(currentRoute());

addEventListener("popstate", () => {
  route.value = currentRoute();
});

export function hrefOf(target: Route): string {
  return target.page === "plugin" ? `/?${new URLSearchParams({ plugin: target.pluginId })}` : "/";
}

export function navigate(target: Route, how: "pushState" | "replaceState" = "pushState") {
  history[how](null, "", hrefOf(target));
  route.value = target;
}

function currentRoute(): Route {
  // Plugin ids have no character that a path would escape.
  const setupId = location.pathname.match(/^\/setup\/([^/]+)/)?.[1];
  if (setupId) return { page: "plugin", pluginId: setupId, openSetup: true };
  const pluginId = new URLSearchParams(location.search).get("plugin");
  return pluginId ? { page: "plugin", pluginId } : { page: "welcome" };
}
