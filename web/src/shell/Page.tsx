import { t } from "../i18n";
import { mayVisit } from "../state/allowed";
import { isSettings, type Route, settingsPages } from "../state/route";
import { lazy } from "../ui/lazy";
import { AdminsOnly } from "./AdminsOnly";
import { RouteLink } from "./RouteLink";

const PluginPage = lazy(async () => (await import("../pages/plugin/PluginPage")).PluginPage);

const pages = {
  welcome: lazy(async () => (await import("../pages/welcome/WelcomePage")).WelcomePage),
  plugins: lazy(async () => (await import("../pages/store/PluginsPage")).PluginsPage),
  market: lazy(async () => (await import("../pages/store/MarketPage")).MarketPage),
  activity: lazy(async () => (await import("../pages/activity/ActivityPage")).ActivityPage),
  sessions: lazy(async () => (await import("../pages/activity/SessionsPage")).SessionsPage),
  members: lazy(async () => (await import("../pages/members/MembersPage")).MembersPage),
  appearance: lazy(async () => (await import("../pages/appearance/AppearancePage")).AppearancePage),
  tokens: lazy(async () => (await import("../pages/settings/TokensPage")).TokensPage),
  providers: lazy(async () => (await import("../pages/settings/ProvidersPage")).ProvidersPage),
  access: lazy(async () => (await import("../pages/settings/AccessPage")).AccessPage),
  phone: lazy(async () => (await import("../pages/settings/PhonePage")).PhonePage),
  embedding: lazy(async () => (await import("../pages/embedding/EmbeddingPage")).EmbeddingPage),
};

export function Page({ current }: { current: Route }) {
  if (current.page === "plugin") return <PluginPage key={current.pluginId} {...current} />;
  if (!mayVisit(current.page)) return <AdminsOnly />;
  const Shown = pages[current.page];
  return (
    <>
      {isSettings(current) && <SettingsTabs />}
      <Shown query={"query" in current ? current.query : undefined} />
    </>
  );
}

function SettingsTabs() {
  return (
    <nav class="settings-tabs" aria-label={t("place.settings")}>
      {settingsPages.map((page) => (
        <RouteLink key={page} class="settings-tab" to={{ page }}>
          {t(`place.${page}`)}
        </RouteLink>
      ))}
    </nav>
  );
}
