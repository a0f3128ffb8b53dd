import { useState } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import { t } from "../../i18n";
import type { TokenInfo } from "../../state/settings";
import { FormFooter } from "../../ui/FormFooter";
import { TextField } from "../../ui/TextField";
import { useTask } from "../../ui/useTask";
import { type Ceiling, CeilingFields } from "./CeilingFields";
import { ceilingFlags } from "./TokenList";

export type Issued = TokenInfo & { token: string };

const roles = ["agent", "viewer", "card", "owner"] as const;
/** The API's limit. */
const longestName = 100;

export function TokenForm({ onIssued, onCancel }: { onIssued(token: Issued): void; onCancel(): void }) {
  const [name, setName] = useState("");
  const [role, setRole] = useState<TokenInfo["role"]>("agent");
  const [ceiling, setCeiling] = useState<Ceiling>({});
  const saving = useTask();

  function save(event: Event) {
    event.preventDefault();
    const body = { name, role, ceiling: role === "agent" ? ceiling : undefined };
    if ([...name].length > longestName) return saving.setError(t("tokens.nameTooLong", { most: longestName }));
    if (body.ceiling?.plugins?.length === 0) return saving.setError(t("tokens.needsPlugin"));
    saving.run(() => unwrap(api.POST("/v1/tokens", { body })).then(onIssued));
  }

  return (
    <form
      class="panel panel-row fields"
      aria-label={t("tokens.new")}
      onSubmit={save}
      onChange={() => saving.setError(undefined)}
    >
      <TextField label={t("tokens.name")} hint={t("tokens.nameHint")} value={name} onChange={setName} required />
      <fieldset class="token-choices">
        <legend>{t("tokens.role")}</legend>
        {roles.map((option) => (
          <label key={option} class="choice">
            <input type="radio" name="role" checked={role === option} onChange={() => setRole(option)} />
            <span>
              {t(`tokens.roles.${option}`)} <span class="hint">{t(`tokens.may.${option}`)}</span>
            </span>
          </label>
        ))}
      </fieldset>
      {role === "agent" && <CeilingFields ceiling={ceiling} onChange={setCeiling} flags={ceilingFlags} />}
      <FormFooter action={t("tokens.create")} saving={saving} onCancel={onCancel} />
    </form>
  );
}
