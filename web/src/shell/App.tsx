import { token } from "../api/token";
import { t } from "../i18n";
import { PluginPage } from "../pages/plugin/PluginPage";
import { AccessPage } from "../pages/settings/AccessPage";
import { ProvidersPage } from "../pages/settings/ProvidersPage";
import { WelcomePage } from "../pages/welcome/WelcomePage";
import { connection } from "../state/live";
import { type Route, route } from "../state/route";
import { Dock } from "./Dock";
import { Sidebar } from "./Sidebar";
import { SignedOut } from "./SignedOut";
import "./shell.css";

export function App() {
  if (!token.value) return <SignedOut />;
  const current = route.value;
  return (
    <div class={holdsForm(current) ? "app beside-card" : "app"}>
      <Sidebar />
      <main>
        {connection.value === "reconnecting" && (
          <p class="offline status-line" role="alert">
            <span class="spinner" />
            {t("shell.offline")}
          </p>
        )}
        <div class="page">
          <Page current={current} />
        </div>
      </main>
      <Dock />
    </div>
  );
}

function Page({ current }: { current: Route }) {
  switch (current.page) {
    case "welcome":
      return <WelcomePage />;
    case "plugin":
      return <PluginPage key={current.pluginId} {...current} />;
    case "providers":
      return <ProvidersPage />;
    case "access":
      return <AccessPage />;
  }
}

/** Whether a card may lead to the page, which must then be usable with that card in view. */
function holdsForm(current: Route): boolean {
  return current.page === "plugin" ? current.tab !== undefined : current.page !== "welcome";
}
