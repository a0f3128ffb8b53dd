import { useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { Connection } from "../../../api/types";
import { t } from "../../../i18n";
import { FormFooter } from "../../../ui/FormFooter";
import { TextField } from "../../../ui/TextField";
import { useTask } from "../../../ui/useTask";
import { useWhose } from "./whose";

interface Props {
  path: { id: string; key: string };
  renewed?: Connection;
  onSaved(): void;
  onCancel?(): void;
}

export function ConnectionForm({ path, renewed, onSaved, onCancel }: Props) {
  const [host, setHost] = useState(renewed?.host ?? "");
  const [label, setLabel] = useState(renewed?.label ?? "");
  const [token, setToken] = useState("");
  const saving = useTask();
  const params = { path, query: useWhose() };

  function save(event: Event) {
    event.preventDefault();
    const body = { host: host.trim(), token, label: label.trim() || undefined };
    setToken("");
    saving.run(() => unwrap(api.POST("/v1/plugins/{id}/connections/{key}", { params, body })).then(onSaved));
  }

  return (
    <form class="fields" onSubmit={save}>
      <div class="field-grid">
        <TextField
          label={t("connections.host")}
          placeholder="git.example.com:8443"
          value={host}
          onChange={setHost}
          required
        />
        <TextField label={t("connections.label")} value={label} onChange={setLabel} />
      </div>
      <TextField
        label={t("connections.token")}
        hint={t("connections.tokenHint")}
        value={token}
        onChange={setToken}
        secret
        required
      />
      <FormFooter action={t("connections.save")} saving={saving} onCancel={onCancel} />
    </form>
  );
}
