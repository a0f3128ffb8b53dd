import { useId } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import type { PluginDetail, PolicyUpdate } from "../../api/types";
import { t } from "../../i18n";
import { ErrorText } from "../../ui/ErrorText";
import { LineForm } from "../../ui/LineForm";
import { Literal } from "../../ui/Literal";
import { RemovableRow } from "../../ui/RemovableRow";
import { Section } from "../../ui/Section";
import { useTask } from "../../ui/useTask";

export function Policy({ plugin: { id, approval, disabledIn } }: { plugin: PluginDetail }) {
  const group = useId();
  const choosing = useTask();
  const update = (body: PolicyUpdate) =>
    unwrap(api.PATCH("/v1/plugins/{id}/policy", { params: { path: { id } }, body }));
  return (
    <>
      <Section title={t("policy.approval")}>
        <div class="panel" role="radiogroup" aria-label={t("policy.approval")}>
          {(["allow", "ask"] as const).map((policy) => (
            <label key={policy} class="panel-row choice">
              <input
                type="radio"
                name={group}
                checked={policy === approval}
                onChange={() => choosing.run(() => update({ approval: policy }))}
              />
              <span>
                <strong>{t(`policy.${policy}.title`)}</strong>
                <span class="hint">{t(`policy.${policy}.text`)}</span>
              </span>
            </label>
          ))}
        </div>
        <ErrorText>{choosing.error}</ErrorText>
      </Section>
      <Section title={t("policy.disabledIn")} note={t("policy.disabledInNote")}>
        <div class="panel">
          <ul class="rows">
            {disabledIn.map((folder) => (
              <RemovableRow
                key={folder}
                action={t("credentials.remove")}
                onRemove={() => update({ disabledIn: disabledIn.filter((other) => other !== folder) })}
              >
                <Literal>{folder}</Literal>
              </RemovableRow>
            ))}
          </ul>
          <div class="panel-row">
            <LineForm
              label={t("common.folder")}
              placeholder={t("common.absolutePath")}
              action={t("policy.switchOff")}
              onSubmit={(folder) => update({ disabledIn: [...disabledIn, folder] })}
            />
          </div>
        </div>
      </Section>
    </>
  );
}
