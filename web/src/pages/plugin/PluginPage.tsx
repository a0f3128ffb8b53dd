import { useEffect } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import { t } from "../../i18n";
import { RouteLink } from "../../shell/RouteLink";
import { mayOpenTab } from "../../state/allowed";
import { onHostEvent } from "../../state/hostEvents";
import { openCard } from "../../state/linkedCards";
import { reportError } from "../../state/notice";
import { type PluginView, refreshSelected, selected } from "../../state/plugins";
import { type LinkedCard, navigate, type PluginTab } from "../../state/route";
import { Loading } from "../../ui/Loading";
import { AccessSection, UnavailableSection } from "./AccessSection";
import { Credentials } from "./credentials/Credentials";
import { Logs } from "./logs/Logs";
import { Services } from "./logs/Services";
import { Manual } from "./manual/Manual";
import { OwnPage } from "./OwnPage";
import { PluginHeader } from "./PluginHeader";
import { PluginTabs } from "./PluginTabs";
import { Policy } from "./policy/Policy";
import { Results } from "./results/Results";
import { Servers } from "./Servers";
import { TypedSettings } from "./settings/TypedSettings";
import { TryTool } from "./try/TryTool";
import { usePluginData } from "./usePluginData";
import { Versions } from "./versions/Versions";
import "./plugin.css";

interface Props {
  pluginId: string;
  tab?: PluginTab;
  view?: string;
  opens?: LinkedCard;
}

export function PluginPage({ pluginId, tab: asked, view: viewId, opens }: Props) {
  const tab = mayOpenTab(asked) ? asked : undefined;
  useEffect(() => {
    if (!opens) return;
    // Once the link has done its work, a reload should not bring back a card that the user cancelled.
    openCard(pluginId, opens).then(() => navigate({ page: "plugin", pluginId }, "replaceState"), reportError);
  }, [pluginId, opens]);

  // A read of the market may bring an update, or withdraw this version.
  useEffect(() => onHostEvent(({ type }) => type === "market.changed" && refreshSelected()), []);

  const skills = usePluginData(pluginId, async () => {
    const params = { path: { id: pluginId } };
    return (await unwrap(api.GET("/v1/plugins/{id}/skills", { params }))).skills;
  });

  const view = selected.value;
  if (!view) return <Loading />;
  if (!view.data) {
    return (
      <div class="empty">
        <h1>{t("plugin.notShown")}</h1>
        <p class="muted">{view.error}</p>
        <RouteLink class="button secondary" to={{ page: "plugins" }}>
          {t("plugin.backToList")}
        </RouteLink>
      </div>
    );
  }
  const { plugin } = view.data;
  return (
    <>
      <PluginHeader plugin={plugin} />
      <PluginTabs plugin={plugin} hasSkills={Boolean(skills.data?.length)} current={tab} />
      {tab === "manual" ? (
        skills.show((list) => <Manual plugin={plugin} skills={list} />)
      ) : (
        <TabContent view={view.data} tab={tab} viewId={viewId} />
      )}
    </>
  );
}

function TabContent({ view, tab, viewId }: { view: PluginView; tab?: PluginTab; viewId?: string }) {
  const { plugin } = view;
  switch (tab) {
    case "credentials":
      return <Credentials {...view} />;
    case "policy":
      return <Policy plugin={plugin} />;
    case "logs":
      return (
        <>
          <Services pluginId={plugin.id} />
          <Logs pluginId={plugin.id} />
        </>
      );
    case "versions":
      return <Versions plugin={plugin} />;
    case "settings":
      return (
        <>
          {plugin.hasSettings && <TypedSettings pluginId={plugin.id} />}
          {plugin.settingsPage && <OwnPage plugin={plugin} page={tab} />}
          {!plugin.hasSettings && !plugin.settingsPage && <p class="muted">{t("typed.none")}</p>}
        </>
      );
    case "panel":
    case "view":
      return <OwnPage plugin={plugin} page={tab} view={viewId} />;
  }
  return (
    <>
      <TryTool plugin={plugin} />
      <Results plugin={plugin} />
      <Servers plugin={plugin} />
      <AccessSection access={plugin.access} grants={view.grants} />
      <UnavailableSection unavailable={plugin.unavailable} />
    </>
  );
}
