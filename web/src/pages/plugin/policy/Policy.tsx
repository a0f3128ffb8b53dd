import { useId } from "preact/hooks";
import type { PluginDetail, PolicyUpdate } from "../../../api/types";
import { t } from "../../../i18n";
import { isTeam } from "../../../state/host";
import { ErrorText } from "../../../ui/ErrorText";
import { LineForm } from "../../../ui/LineForm";
import { Literal } from "../../../ui/Literal";
import { RemovableRow } from "../../../ui/RemovableRow";
import { Section } from "../../../ui/Section";
import { useTask } from "../../../ui/useTask";
import { Permissions } from "./Permissions";
import { SandboxGrants } from "./SandboxGrants";
import { TeamHosts } from "./TeamHosts";
import { updatePolicy } from "./update";

export function Policy({ plugin }: { plugin: PluginDetail }) {
  const { id, approval, disabledIn, onlyIn = [] } = plugin;
  const group = useId();
  const choosing = useTask();
  const update = (body: PolicyUpdate) => updatePolicy(id, body);
  const takesHosts = plugin.access.abilities?.some((ability) => ability === "asks-for-hosts" || ability === "any-port");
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
      {plugin.access.permissions.length > 0 && <Permissions pluginId={id} />}
      {isTeam.value && takesHosts && <TeamHosts pluginId={id} />}
      {plugin.access.native && <SandboxGrants pluginId={id} name={plugin.name} />}
      <Section title={t("policy.disabledIn")} note={t("policy.disabledInNote")}>
        <Folders
          folders={disabledIn}
          action={t("policy.switchOff")}
          onChange={(disabledIn) => update({ disabledIn })}
        />
      </Section>
      <Section title={t("policy.onlyIn")} note={t("policy.onlyInNote")}>
        <Folders folders={onlyIn} action={t("credentials.add")} onChange={(onlyIn) => update({ onlyIn })} />
      </Section>
    </>
  );
}

interface FoldersProps {
  folders: string[];
  action: string;
  onChange(folders: string[]): Promise<unknown>;
}

function Folders({ folders, action, onChange }: FoldersProps) {
  return (
    <div class="panel">
      <ul class="rows">
        {folders.map((folder) => (
          <RemovableRow
            key={folder}
            action={t("credentials.remove")}
            onRemove={() => onChange(folders.filter((other) => other !== folder))}
          >
            <Literal>{folder}</Literal>
          </RemovableRow>
        ))}
      </ul>
      <div class="panel-row">
        <LineForm
          label={t("common.folder")}
          placeholder={t("common.absolutePath")}
          action={action}
          onSubmit={(folder) => onChange([...folders, folder])}
        />
      </div>
    </div>
  );
}
