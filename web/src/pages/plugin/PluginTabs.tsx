import { useEffect, useRef } from "preact/hooks";
import type { PluginDetail } from "../../api/types";
import { t } from "../../i18n";
import { BadgeDot } from "../../shell/BadgeDot";
import { RouteLink } from "../../shell/RouteLink";
import { mayOpenTab } from "../../state/allowed";
import { cards } from "../../state/interactions";
import { viewsOf } from "../../state/panels";
import type { PluginTab } from "../../state/route";

interface Props {
  plugin: PluginDetail;
  hasSkills: boolean;
  current?: PluginTab;
}

export function PluginTabs({ plugin, hasSkills, current }: Props) {
  const list = useRef<HTMLUListElement>(null);
  useEffect(() => {
    // Where the card is a strip along the bottom, the header would leave no room for the form that it led to.
    if (current && cards.peek().length > 0 && matchMedia("(width < 1100px)").matches) list.current?.scrollIntoView();
  }, [current]);

  const tabs: [PluginTab | undefined, unknown][] = [
    [undefined, true],
    ["manual", plugin.manuals.length > 0 || hasSkills],
    ["credentials", plugin.access.credentials.length > 0],
    ["settings", plugin.settingsPage || plugin.hasSettings],
    ["panel", plugin.panel],
    ["policy", true],
    ["logs", true],
    ["versions", true],
  ];
  return (
    <ul ref={list} class="tabs">
      {tabs
        .filter(([tab, present]) => (present || tab === current) && mayOpenTab(tab))
        .map(([tab]) => (
          <li key={tab}>
            <RouteLink class="tab" to={{ page: "plugin", pluginId: plugin.id, tab }}>
              {t(`plugin.tab.${tab ?? "overview"}`)}
              {tab === "panel" && <BadgeDot pluginId={plugin.id} />}
            </RouteLink>
          </li>
        ))}
      {viewsOf(plugin.id).map(({ id, viewId, title }) => (
        <li key={id}>
          <RouteLink class="tab" to={{ page: "plugin", pluginId: plugin.id, tab: "view", view: viewId }}>
            {title}
          </RouteLink>
        </li>
      ))}
    </ul>
  );
}
