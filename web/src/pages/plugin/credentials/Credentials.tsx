import { api, unwrap } from "../../../api/client";
import type { PluginDetail } from "../../../api/types";
import { t } from "../../../i18n";
import { isAdmin, isTeam } from "../../../state/host";
import type { PluginView } from "../../../state/plugins";
import { Section } from "../../../ui/Section";
import { usePluginData } from "../usePluginData";
import { ConnectionsRow } from "./ConnectionsRow";
import { OAuthRow } from "./OAuthRow";
import { ProvidedRow } from "./ProvidedRow";
import { SecretRow } from "./SecretRow";
import { teams, Whose } from "./whose";

export function Credentials(view: PluginView) {
  const { plugin, secrets, oauth, connections } = view;
  if (secrets.length + oauth.length + connections.length === 0) return <p class="muted">{t("credentials.none")}</p>;
  return (
    <>
      <Section title={t("credentials.title")} note={t("credentials.note")}>
        <Rows {...view} />
      </Section>
      {isTeam.value && isAdmin.value && <TeamCredentials plugin={plugin} />}
    </>
  );
}

function TeamCredentials({ plugin }: { plugin: PluginDetail }) {
  const { show } = usePluginData(plugin.id, async () => {
    const params = { path: { id: plugin.id }, query: teams };
    const [secrets, oauth, connections] = await Promise.all([
      unwrap(api.GET("/v1/plugins/{id}/secrets", { params })),
      unwrap(api.GET("/v1/plugins/{id}/oauth", { params })),
      unwrap(api.GET("/v1/plugins/{id}/connections", { params })),
    ]);
    return { ...secrets, ...oauth, ...connections };
  });
  const toNativeCode = plugin.access.credentials.some(({ destination, plain }) => destination.nativeCode && !plain);
  return (
    <Section title={t("sharing.title")} note={t("sharing.note")}>
      {toNativeCode && <p class="callout warning">{t("sharing.nativeCode")}</p>}
      <Whose.Provider value={teams}>
        {show((lists) => (
          <Rows plugin={plugin} {...lists} />
        ))}
      </Whose.Provider>
    </Section>
  );
}

function Rows({ plugin, secrets, oauth, connections }: Omit<PluginView, "grants">) {
  const isRemote = plugin.access.servers?.some((server) => server.url && !server.id) ?? false;
  const destinationOf = (key: string) => plugin.access.credentials.find((entry) => entry.key === key)?.destination;
  return (
    <div class="panel">
      {secrets.map((secret) => {
        const { key, label, saved, expired } = secret;
        return secret.shared ? (
          <ProvidedRow
            key={key}
            label={label}
            given={saved}
            expired={expired}
            optional={secret.field?.required === false}
            destination={destinationOf(key)}
          />
        ) : (
          <SecretRow key={key} pluginId={plugin.id} secret={secret} destination={destinationOf(key)} />
        );
      })}
      {oauth.map((signIn) => {
        const { key, label, accounts } = signIn;
        const expired = accounts.some(({ isDefault, status }) => isDefault && status === "expired");
        return signIn.shared ? (
          <ProvidedRow key={key} label={label} given expired={expired} destination={destinationOf(key)} />
        ) : (
          <OAuthRow
            key={key}
            pluginId={plugin.id}
            signIn={signIn}
            discovered={isRemote}
            destination={destinationOf(key)}
          />
        );
      })}
      {connections.map((status) =>
        status.shared ? (
          <ProvidedRow
            key={status.key}
            label={status.label}
            given
            expired={status.connections.some(({ isDefault, expired }) => isDefault && expired)}
            hosts={status.connections.map(({ host }) => host)}
          />
        ) : (
          <ConnectionsRow key={status.key} pluginId={plugin.id} status={status} />
        ),
      )}
    </div>
  );
}
