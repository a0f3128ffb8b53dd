import { useEffect } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import type { PluginDetail } from "../../api/types";
import { PluginFrame } from "../../frames/PluginFrame";
import { t } from "../../i18n";
import { reportError } from "../../state/notice";
import { badges } from "../../state/pluginUi";
import { PluginMade } from "../../ui/PluginMade";

interface Props {
  plugin: PluginDetail;
  page: "settings" | "panel";
}

/** A page that the plugin wrote. Seeing its panel clears its badge. */
export function OwnPage({ plugin, page }: Props) {
  const { id, name } = plugin;
  const declared = page === "settings" ? plugin.settingsPage : plugin.panel;
  const badge = page === "panel" && badges.value.get(id);
  useEffect(() => {
    if (!badge) return;
    function clearIfSeen() {
      if (!document.hidden) unwrap(api.DELETE("/v1/ui/badges/{id}", { params: { path: { id } } })).catch(reportError);
    }
    clearIfSeen();
    document.addEventListener("visibilitychange", clearIfSeen);
    return () => document.removeEventListener("visibilitychange", clearIfSeen);
  }, [badge]);

  const title = declared?.title || `${name}: ${t(`plugin.tab.${page}`)}`;
  return (
    <PluginMade caption={t("plugin.ownPage", { name })}>
      <PluginFrame key={plugin.enabled} pluginId={id} page={page} title={title} hosts={plugin.access.hosts} />
    </PluginMade>
  );
}
