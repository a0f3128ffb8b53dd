import type { ComponentChildren } from "preact";
import { t } from "../../i18n";
import { RouteLink } from "../../shell/RouteLink";
import { Copyable } from "../../ui/Copyable";

/** On a team host the client is on another machine, and signs in by itself. The children are the way with a token. */
export function ConnectTeamClient({ url, children }: { url: string; children: ComponentChildren }) {
  const bridge = { command: "plughost", args: ["mcp", "--url", url], env: { PLUGHOST_TOKEN: "<token>" } };
  return (
    <>
      <div class="field">
        <p>{t("team.connect.url")}</p>
        <Copyable text={`${url}/mcp`} />
      </div>
      <details>
        <summary>{t("team.connect.withToken")}</summary>
        {children}
      </details>
      <details>
        <summary>{t("team.connect.ownMachine")}</summary>
        <div class="fields">
          <p>{t("team.connect.cli")}</p>
          <Copyable text={`PLUGHOST_TOKEN=<token> plughost --url ${url} list`} />
          <p>{t("team.connect.bridge")}</p>
          <Copyable text={JSON.stringify({ mcpServers: { plughost: bridge } }, null, 2)} />
          <RouteLink class="card-link" to={{ page: "tokens" }}>
            {t("team.connect.tokens")}
          </RouteLink>
        </div>
      </details>
    </>
  );
}
