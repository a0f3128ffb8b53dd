import { CircleCheck } from "lucide-preact";
import { useState } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import type { components } from "../../api/schema.gen";
import { t } from "../../i18n";
import { bridgePrefix, clients } from "../../state/clients";
import { host } from "../../state/host";
import type { TokenInfo } from "../../state/settings";
import { Button } from "../../ui/Button";
import { Copyable } from "../../ui/Copyable";
import { ErrorText } from "../../ui/ErrorText";
import { Loading } from "../../ui/Loading";
import { useTask } from "../../ui/useTask";
import { ConnectTeamClient } from "./ConnectTeamClient";
import { connectedClients } from "./progress";

type Client = components["schemas"]["ClientSetup"];

const other = "";

export function ConnectClient() {
  if (!host.value?.team) return <ConnectLocalClient />;
  return (
    <ConnectTeamClient url={host.value.url}>
      <OtherClient />
    </ConnectTeamClient>
  );
}

function ConnectLocalClient() {
  const [chosen, setChosen] = useState<string>();
  const list = clients.state.value;
  if (!list) return <Loading />;
  const options = [...(list.data ?? []), { name: other, title: t("connect.other") }];
  const current = chosen ?? options[0]?.name;
  const client = list.data?.find(({ name }) => name === current);
  return (
    <>
      <ErrorText>{list.error}</ErrorText>
      <fieldset class="client-choice">
        <legend class="visually-hidden">{t("connect.client")}</legend>
        {options.map(({ name, title }) => (
          <label key={name} class="choice">
            <input type="radio" name="client" checked={name === current} onChange={() => setChosen(name)} />
            {title}
          </label>
        ))}
      </fieldset>
      {client && <KnownClient client={client} />}
      {/* Hidden, not removed, so that looking at another client does not lose the token. */}
      <div hidden={Boolean(client)}>
        <OtherClient />
      </div>
    </>
  );
}

function KnownClient({ client: { name, title, file, serversKey, entry } }: { client: Client }) {
  const connected = connectedClients.value.some((token) => token.name === bridgePrefix + name);
  const onHostsMachine = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  return (
    <>
      {!onHostsMachine && <p class="callout warning">{t("connect.elsewhere")}</p>}
      <div class="field">
        <p class="muted">{t("connect.short")}</p>
        <Copyable text={`plughost connect ${name}`} />
      </div>
      <h3>{t("connect.byHand")}</h3>
      <ol class="instructions">
        <li>
          <p>{t("connect.file")}</p>
          <Copyable text={file} />
        </li>
        <li>
          <p>{file.endsWith(".toml") ? t("connect.append") : t("connect.merge", { key: serversKey })}</p>
          <Copyable text={entry.trim()} />
        </li>
        <li>
          <p>{t(`connect.next.${name}`, { defaultValue: t("connect.restart", { name: title }) })}</p>
        </li>
      </ol>
      <Arrival name={title} connected={connected} />
    </>
  );
}

function OtherClient() {
  const [issued, setIssued] = useState<TokenInfo & { token: string }>();
  const creating = useTask();
  const create = () =>
    unwrap(api.POST("/v1/tokens", { body: { role: "agent", name: t("connect.tokenName") } })).then(setIssued);
  // The address that this browser reached is the one known to work from here.
  const url = `${location.origin}/mcp`;
  const headers = { Authorization: `Bearer ${issued?.token ?? "<token>"}` };
  return (
    <div class="fields">
      <ol class="instructions">
        <li>
          <p role="status">{t(issued ? "tokens.once" : "connect.token")}</p>
          {issued ? (
            <Copyable text={issued.token} />
          ) : (
            <div>
              <Button variant="primary" busy={creating.busy} onClick={() => creating.run(create)}>
                {t("tokens.create")}
              </Button>
            </div>
          )}
          <ErrorText>{creating.error}</ErrorText>
        </li>
        <li>
          <p>{t("connect.url")}</p>
          <Copyable text={url} />
          <p>{t("connect.config")}</p>
          <Copyable text={JSON.stringify({ mcpServers: { plughost: { type: "http", url, headers } } }, null, 2)} />
        </li>
        <li>
          <p>{t("connect.firstCall")}</p>
        </li>
      </ol>
      {issued && <Arrival name={issued.name} connected={connectedClients.value.some(({ id }) => id === issued.id)} />}
    </div>
  );
}

function Arrival({ name, connected }: { name: string; connected: boolean }) {
  return (
    <p class={connected ? "status-line success" : "status-line muted"} role="status">
      {connected ? <CircleCheck /> : <span class="pulse" />}
      {t(connected ? "connect.connected" : "connect.waiting", { name })}
    </p>
  );
}
