import { useId, useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { Destination, SecretStatus } from "../../../api/types";
import { DestinationNote } from "../../../cards/DestinationNote";
import { t } from "../../../i18n";
import { Button } from "../../../ui/Button";
import { Chip } from "../../../ui/Chip";
import { Confirm } from "../../../ui/Confirm";
import { ErrorText } from "../../../ui/ErrorText";
import { Literal } from "../../../ui/Literal";
import { useTask } from "../../../ui/useTask";
import { isSecret, ValueInput, ValueNotes } from "../../../ui/ValueInput";
import { useWhose } from "./whose";

interface Props {
  pluginId: string;
  secret: SecretStatus;
  destination?: Destination;
}

export function SecretRow({ pluginId, secret, destination }: Props) {
  const id = useId();
  const [draft, setDraft] = useState<string | null>(null);
  const saving = useTask();
  const { field } = secret;
  const hidden = isSecret(field);
  const change = hidden ? "common.replace" : "common.edit";
  const params = { path: { id: pluginId, key: secret.key }, query: useWhose() };

  function save(event: Event) {
    event.preventDefault();
    if (!draft?.trim()) return saving.setError(t(hidden ? "card.empty" : "value.empty"));
    if (hidden) setDraft("");
    saving.run(async () => {
      await unwrap(api.PUT("/v1/plugins/{id}/secrets/{key}", { params, body: { value: draft } }));
      setDraft(null);
    });
  }

  function edit() {
    saving.setError(undefined);
    setDraft(draft === null ? (secret.value ?? "") : null);
  }

  return (
    <div class="panel-row stacked">
      <div class="action-row">
        <div>
          <div class="labelled">
            <label for={id}>{secret.label}</label>
            <SecretChip secret={secret} />
            {field && !field.required && <Chip>{t("value.optional")}</Chip>}
          </div>
          {secret.value && draft === null && <SavedValue value={secret.value} />}
          {field?.description && <p class="hint">{field.description}</p>}
          <DestinationNote destination={destination} />
        </div>
        <div class="actions">
          {secret.saved && (
            <Confirm
              action={t("credentials.clear")}
              question={t("credentials.removeQuestion", { name: secret.label })}
              consequence={t(field?.required === false ? "value.clearConsequence" : "credentials.clearConsequence")}
              onConfirm={() => unwrap(api.DELETE("/v1/plugins/{id}/secrets/{key}", { params }))}
            />
          )}
          <Button onClick={edit}>
            {draft === null ? t(secret.saved ? change : "credentials.add") : t("common.cancel")}
          </Button>
        </div>
      </div>
      {draft !== null && <ValueNotes field={field} />}
      {draft !== null && (
        <form class="input-row" onSubmit={save}>
          <ValueInput id={id} field={field} value={draft} onChange={setDraft} />
          <Button type="submit" variant="primary" busy={saving.busy}>
            {t("common.save")}
          </Button>
        </form>
      )}
      <ErrorText>{saving.error}</ErrorText>
    </div>
  );
}

function SavedValue({ value }: { value: string }) {
  return (
    <>
      {value.split("\n").map((line) => (
        <p key={line}>
          <Literal>{line}</Literal>
        </p>
      ))}
    </>
  );
}

function SecretChip({ secret: { saved, expired, tail } }: { secret: SecretStatus }) {
  if (expired) return <Chip tone="warning">{t("credentials.refused")}</Chip>;
  if (!saved) return <Chip>{t("credentials.notSet")}</Chip>;
  return <Chip tone="success">{tail ? `${t("credentials.saved")} ···${tail}` : t("credentials.saved")}</Chip>;
}
