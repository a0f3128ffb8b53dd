import type { PluginDetail } from "../../api/types";
import { t } from "../../i18n";
import { RouteLink } from "../../shell/RouteLink";
import type { PluginTab } from "../../state/route";

export function PluginTabs({ plugin }: { plugin: PluginDetail }) {
  const tabs: [PluginTab | undefined, unknown][] = [
    [undefined, true],
    ["credentials", plugin.access.credentials.length > 0],
    ["settings", plugin.settingsPage],
    ["panel", plugin.panel],
    ["policy", true],
  ];
  return (
    <ul class="tabs">
      {tabs
        .filter(([, present]) => present)
        .map(([tab]) => (
          <li key={tab}>
            <RouteLink class="tab" to={{ page: "plugin", pluginId: plugin.id, tab }}>
              {t(`plugin.tab.${tab ?? "overview"}`)}
            </RouteLink>
          </li>
        ))}
    </ul>
  );
}
