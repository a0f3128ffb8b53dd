import { api, unwrap } from "../../../api/client";
import { t } from "../../../i18n";
import { LineForm } from "../../../ui/LineForm";
import { Literal } from "../../../ui/Literal";
import { RemovableRow } from "../../../ui/RemovableRow";
import { Section } from "../../../ui/Section";
import { teams } from "../credentials/whose";
import { usePluginData } from "../usePluginData";

/** The undeclared hosts that a plugin may reach for every member, who cannot allow one themselves. */
export function TeamHosts({ pluginId }: { pluginId: string }) {
  const { show, refresh } = usePluginData(pluginId, async () => {
    const { grants } = await unwrap(api.GET("/v1/grants", { params: { query: teams } }));
    return grants.filter((grant) => grant.kind === "host" && grant.pluginId === pluginId);
  });
  const paramsFor = (id: string) => ({ path: { id }, query: teams });
  const allow = (host: string) =>
    unwrap(api.POST("/v1/plugins/{id}/hosts", { params: paramsFor(pluginId), body: { host } })).then(refresh);
  const revoke = (id: string) => unwrap(api.DELETE("/v1/grants/{id}", { params: paramsFor(id) })).then(refresh);
  return (
    <Section title={t("sharing.hosts.title")} note={t("sharing.hosts.note")}>
      {show((grants) => (
        <div class="panel">
          <ul class="rows">
            {grants.map(({ id, subject }) => (
              <RemovableRow key={id} action={t("grants.revoke")} onRemove={() => revoke(id)}>
                <Literal>{subject}</Literal>
              </RemovableRow>
            ))}
          </ul>
          <div class="panel-row">
            <LineForm
              label={t("sharing.hosts.label")}
              placeholder="api.example.com"
              action={t("credentials.add")}
              onSubmit={allow}
            />
          </div>
        </div>
      ))}
    </Section>
  );
}
