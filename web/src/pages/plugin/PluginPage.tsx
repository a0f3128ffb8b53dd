import { useEffect } from "preact/hooks";
import { t } from "../../i18n";
import { RouteLink } from "../../shell/RouteLink";
import { reportError } from "../../state/notice";
import { selected } from "../../state/plugins";
import { navigate } from "../../state/route";
import { openSetup } from "../../state/setup";
import { Loading } from "../../ui/Loading";
import { AccessSection, UnavailableSection } from "./AccessSection";
import { Credentials } from "./credentials/Credentials";
import { PluginHeader } from "./PluginHeader";
import { TryTool } from "./try/TryTool";
import "./plugin.css";

interface Props {
  pluginId: string;
  openSetup?: boolean;
}

export function PluginPage({ pluginId, openSetup: cameForSetup }: Props) {
  useEffect(() => {
    if (!cameForSetup) return;
    // Once the link has done its work, a reload should not bring back a card that the user cancelled.
    openSetup(pluginId).then(() => navigate({ page: "plugin", pluginId }, "replaceState"), reportError);
  }, [pluginId, cameForSetup]);

  const view = selected.value;
  if (!view) return <Loading />;
  if (!view.data) {
    return (
      <div class="empty">
        <h1>{t("plugin.notShown")}</h1>
        <p class="muted">{view.error}</p>
        <RouteLink class="button secondary" to={{ page: "welcome" }}>
          {t("shell.getStarted")}
        </RouteLink>
      </div>
    );
  }
  const { plugin } = view.data;
  return (
    <>
      <PluginHeader plugin={plugin} />
      <TryTool plugin={plugin} />
      <Credentials {...view.data} />
      <AccessSection access={plugin.access} />
      <UnavailableSection unavailable={plugin.unavailable} />
    </>
  );
}
