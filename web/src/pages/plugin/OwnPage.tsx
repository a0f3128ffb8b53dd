import { RotateCw } from "lucide-preact";
import { useEffect } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import type { PluginDetail } from "../../api/types";
import { PluginFrame } from "../../frames/PluginFrame";
import type { WantedPage } from "../../frames/useOpenedPage";
import { t } from "../../i18n";
import { isAdmin } from "../../state/host";
import { reportError } from "../../state/notice";
import { reloadPage, viewsOf } from "../../state/panels";
import { badges } from "../../state/pluginUi";
import { workspaceOf } from "../../state/workspaces";
import { Button } from "../../ui/Button";
import { PluginMade } from "../../ui/PluginMade";
import { WorkspaceChooser } from "./WorkspaceChooser";

/** A panel wider than this, in pixels, widens the page. */
const columnWidth = 760;

interface Props {
  plugin: PluginDetail;
  page: WantedPage["page"];
  view?: string;
}

/** A page that the plugin wrote. Seeing its panel clears its badge. */
export function OwnPage({ plugin, page, view }: Props) {
  const { id, name } = plugin;
  const declared = {
    settings: plugin.settingsPage,
    panel: plugin.panel,
    view: viewsOf(id).find(({ viewId }) => viewId === view),
  }[page];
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
  const hasWorkspace = plugin.usesWorkspace && isAdmin.value;
  const wanted = { page, view, workspace: hasWorkspace ? workspaceOf(id) : undefined };
  const width = page === "panel" ? plugin.panel?.width : undefined;
  const reload = (
    <Button variant="quiet" label={t("plugin.reloadPage")} onClick={reloadPage}>
      <RotateCw />
    </Button>
  );
  return (
    <div class={width && width > columnWidth ? "own-page wide" : "own-page"}>
      {hasWorkspace && <WorkspaceChooser pluginId={id} wanted={wanted} />}
      {/* The border adds a pixel on each side. */}
      <div style={{ maxWidth: width && `${width + 2}px` }}>
        <PluginMade caption={t("plugin.ownPage", { name })} controls={reload}>
          <PluginFrame key={plugin.enabled} pluginId={id} wanted={wanted} title={title} hosts={plugin.access.hosts} />
        </PluginMade>
      </div>
    </div>
  );
}
