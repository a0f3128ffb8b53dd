import { useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import { t } from "../../../i18n";
import { Button } from "../../../ui/Button";
import { Copyable } from "../../../ui/Copyable";
import { ErrorText } from "../../../ui/ErrorText";
import { TextField } from "../../../ui/TextField";
import { useTask } from "../../../ui/useTask";
import { useWhose } from "./whose";

export function RedirectUri({ path, uri }: { path: { id: string; key: string }; uri: string }) {
  const [draft, setDraft] = useState<string>();
  const task = useTask();
  const params = { path, query: useWhose() };

  function close() {
    task.setError(undefined);
    setDraft(undefined);
  }

  if (draft === undefined) {
    return (
      <div class="field">
        <h4>{t("client.redirectUri")}</h4>
        <div class="input-row redirect">
          <Copyable text={uri} />
          <Button onClick={() => setDraft(uri)}>{t("common.edit")}</Button>
        </div>
      </div>
    );
  }

  const save = (event: Event) => {
    event.preventDefault();
    const body = { redirectUri: draft.trim() };
    task.run(() => unwrap(api.PUT("/v1/plugins/{id}/oauth/{key}/redirect", { params, body })).then(close));
  };
  const reset = () =>
    task.run(() => unwrap(api.DELETE("/v1/plugins/{id}/oauth/{key}/redirect", { params })).then(close));

  return (
    <form class="stacked" onSubmit={save}>
      <TextField
        label={t("client.redirectUri")}
        hint={t("client.redirectHint")}
        value={draft}
        onChange={setDraft}
        required
      />
      <ErrorText>{task.error}</ErrorText>
      <div class="actions">
        <Button type="submit" busy={task.busy}>
          {t("common.save")}
        </Button>
        <Button variant="quiet" onClick={reset}>
          {t("client.redirectDefault")}
        </Button>
        <Button variant="quiet" onClick={close}>
          {t("common.cancel")}
        </Button>
      </div>
    </form>
  );
}
