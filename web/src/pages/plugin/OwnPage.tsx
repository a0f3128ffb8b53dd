import { Puzzle } from "lucide-preact";
import type { PluginDetail } from "../../api/types";
import { PluginFrame } from "../../frames/PluginFrame";
import { t } from "../../i18n";

interface Props {
  plugin: PluginDetail;
  page: "settings" | "panel";
}

/** A page that the plugin wrote, inside a border and under a caption that it cannot draw over. */
export function OwnPage({ plugin, page }: Props) {
  const declared = page === "settings" ? plugin.settingsPage : plugin.panel;
  if (!declared) return <p class="muted">{t("plugin.noSuchPage")}</p>;
  const title = declared.title || `${plugin.name}: ${t(`plugin.tab.${page}`)}`;
  return (
    <figure class="own-page">
      <figcaption class="status-line">
        <Puzzle />
        {t("plugin.ownPage", { name: plugin.name })}
      </figcaption>
      <PluginFrame key={`${plugin.digest}/${plugin.enabled}/${page}`} pluginId={plugin.id} page={page} title={title} />
    </figure>
  );
}
