import { useId, useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { Destination, SecretStatus } from "../../../api/types";
import { DestinationNote } from "../../../cards/DestinationNote";
import { t } from "../../../i18n";
import { Button } from "../../../ui/Button";
import { Chip } from "../../../ui/Chip";
import { Confirm } from "../../../ui/Confirm";
import { ErrorText } from "../../../ui/ErrorText";
import { SecretInput } from "../../../ui/SecretInput";
import { useTask } from "../../../ui/useTask";

interface Props {
  pluginId: string;
  secret: SecretStatus;
  destination?: Destination;
}

export function SecretRow({ pluginId, secret, destination }: Props) {
  const id = useId();
  const [draft, setDraft] = useState<string | null>(null);
  const saving = useTask();
  const params = { path: { id: pluginId, key: secret.key } };

  function save(event: Event) {
    event.preventDefault();
    if (!draft?.trim()) return saving.setError(t("card.empty"));
    setDraft("");
    saving.run(async () => {
      await unwrap(api.PUT("/v1/plugins/{id}/secrets/{key}", { params, body: { value: draft } }));
      setDraft(null);
    });
  }

  function edit() {
    saving.setError(undefined);
    setDraft(draft === null ? "" : null);
  }

  return (
    <div class="panel-row stacked">
      <div class="action-row">
        <div>
          <div class="labelled">
            <label for={id}>{secret.label}</label>
            <SecretChip secret={secret} />
          </div>
          <DestinationNote destination={destination} />
        </div>
        <div class="actions">
          {secret.saved && (
            <Confirm
              action={t("credentials.clear")}
              question={t("credentials.removeQuestion", { name: secret.label })}
              consequence={t("credentials.clearConsequence")}
              onConfirm={() => unwrap(api.DELETE("/v1/plugins/{id}/secrets/{key}", { params }))}
            />
          )}
          <Button onClick={edit}>
            {draft === null ? t(secret.saved ? "common.replace" : "credentials.add") : t("common.cancel")}
          </Button>
        </div>
      </div>
      {draft !== null && (
        <form class="input-row" onSubmit={save}>
          <SecretInput id={id} value={draft} onChange={setDraft} placeholder={t("card.paste")} />
          <Button type="submit" variant="primary" busy={saving.busy}>
            {t("common.save")}
          </Button>
        </form>
      )}
      <ErrorText>{saving.error}</ErrorText>
    </div>
  );
}

function SecretChip({ secret: { saved, expired, tail } }: { secret: SecretStatus }) {
  if (expired) return <Chip tone="warning">{t("credentials.refused")}</Chip>;
  if (!saved) return <Chip>{t("credentials.notSet")}</Chip>;
  return <Chip tone="success">{tail ? `${t("credentials.saved")} ···${tail}` : t("credentials.saved")}</Chip>;
}
