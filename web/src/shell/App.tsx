import { token } from "../api/token";
import { t } from "../i18n";
import { PluginPage } from "../pages/plugin/PluginPage";
import { WelcomePage } from "../pages/welcome/WelcomePage";
import { connection } from "../state/live";
import { route } from "../state/route";
import { Dock } from "./Dock";
import { Sidebar } from "./Sidebar";
import { SignedOut } from "./SignedOut";
import "./shell.css";

export function App() {
  if (!token.value) return <SignedOut />;
  const current = route.value;
  return (
    <div class="app">
      <Sidebar />
      <main>
        {connection.value === "reconnecting" && (
          <p class="offline status-line" role="alert">
            <span class="spinner" />
            {t("shell.offline")}
          </p>
        )}
        <div class="page">
          {current.page === "plugin" ? <PluginPage key={current.pluginId} {...current} /> : <WelcomePage />}
        </div>
      </main>
      <Dock />
    </div>
  );
}
