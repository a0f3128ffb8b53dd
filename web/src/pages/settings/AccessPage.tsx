import { api, unwrap } from "../../api/client";
import type { Grant } from "../../api/types";
import { formatDate, t } from "../../i18n";
import { isAdmin } from "../../state/host";
import { pluginName } from "../../state/plugins";
import { grants } from "../../state/settings";
import { ErrorText } from "../../ui/ErrorText";
import { LineForm } from "../../ui/LineForm";
import { Literal } from "../../ui/Literal";
import { Loading } from "../../ui/Loading";
import { PageHead } from "../../ui/PageHead";
import { RemovableRow } from "../../ui/RemovableRow";
import { Section } from "../../ui/Section";

export function AccessPage() {
  const list = grants.state.value;
  return (
    <>
      <PageHead title={t("grants.title")} lead={t("grants.lead")} />
      {!list && <Loading />}
      <ErrorText>{list?.error}</ErrorText>
      {list?.data && (
        <>
          {isAdmin.value && (
            <Section title={t("grants.roots")} note={t("grants.rootsNote")}>
              <div class="panel">
                <GrantList grants={list.data.filter(({ kind }) => kind === "root")} empty={t("grants.noRoots")} />
                <div class="panel-row">
                  <LineForm
                    label={t("common.folder")}
                    placeholder={t("common.absolutePath")}
                    action={t("grants.approve")}
                    onSubmit={(path) => unwrap(api.POST("/v1/roots", { body: { path } }))}
                  />
                </div>
              </div>
            </Section>
          )}
          <Section title={t("grants.lasting")} note={t("grants.lastingNote")}>
            <div class="panel">
              {/* A folder where a plugin is off is no approval: the plugin's policy lists those. */}
              <GrantList
                grants={list.data.filter(({ kind }) => kind !== "root" && kind !== "disabled_in")}
                empty={t("grants.none")}
              />
            </div>
          </Section>
        </>
      )}
    </>
  );
}

function GrantList({ grants, empty }: { grants: Grant[]; empty: string }) {
  if (grants.length === 0) return <p class="panel-row hint">{empty}</p>;
  return (
    <ul class="rows">
      {grants.map(({ id, kind, pluginId, subject, createdAt }) => (
        <RemovableRow
          key={id}
          action={t("grants.revoke")}
          onRemove={() => unwrap(api.DELETE("/v1/grants/{id}", { params: { path: { id } } }))}
        >
          <Literal>{subject}</Literal>
          <p class="hint">
            {pluginId && `${t(`grants.kind.${kind}`, { name: pluginName(pluginId), defaultValue: kind })} · `}
            {formatDate(createdAt)}
          </p>
        </RemovableRow>
      ))}
    </ul>
  );
}
