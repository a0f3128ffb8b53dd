import { useId, useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { OAuthStatus } from "../../../api/types";
import { t } from "../../../i18n";
import { Button } from "../../../ui/Button";
import { Confirm } from "../../../ui/Confirm";
import { Copyable } from "../../../ui/Copyable";
import { ErrorText } from "../../../ui/ErrorText";
import { ignoreComposingEnter } from "../../../ui/ime";
import { SecretInput } from "../../../ui/SecretInput";
import { useTask } from "../../../ui/useTask";

/** The redirect URI to register with a provider, and the client that the owner got for it. */
export function OAuthClient({ pluginId, signIn }: { pluginId: string; signIn: OAuthStatus }) {
  const id = useId();
  const [clientId, setClientId] = useState("");
  const [clientSecret, setClientSecret] = useState("");
  const [startsOpen] = useState(!signIn.clientConfigured);
  const saving = useTask();
  const params = { path: { id: pluginId, key: signIn.key } };
  const current = signIn.clientCustom ? "client.custom" : "client.builtIn";

  function save(event: Event) {
    event.preventDefault();
    setClientSecret("");
    saving.run(async () => {
      const body = { clientId: clientId.trim(), clientSecret: clientSecret.trim() || undefined };
      await unwrap(api.PUT("/v1/plugins/{id}/oauth/{key}/client", { params, body }));
      setClientId("");
    });
  }

  return (
    <details open={startsOpen}>
      <summary>{t("client.title")}</summary>
      <div class="fields">
        <p class="hint">{t(signIn.clientConfigured ? current : "client.missing")}</p>
        <div class="field">
          <h4>{t("client.redirectUri")}</h4>
          <Copyable text={signIn.redirectUri} />
        </div>
        <form class="fields" onSubmit={save}>
          <div class="field">
            <label for={`${id}-id`}>{t("client.id")}</label>
            <input
              id={`${id}-id`}
              required
              autocomplete="off"
              value={clientId}
              onInput={(event) => setClientId(event.currentTarget.value)}
              onKeyDown={ignoreComposingEnter}
            />
          </div>
          <div class="field">
            <label for={`${id}-secret`}>{t("client.secret")}</label>
            <SecretInput id={`${id}-secret`} value={clientSecret} onChange={setClientSecret} />
          </div>
          <ErrorText>{saving.error}</ErrorText>
          <div class="actions">
            <Button type="submit" busy={saving.busy}>
              {t("client.save")}
            </Button>
            {signIn.clientCustom && (
              <Confirm
                action={t("client.forget")}
                question={t("client.forgetQuestion")}
                consequence={t("client.forgetConsequence")}
                onConfirm={() => unwrap(api.DELETE("/v1/plugins/{id}/oauth/{key}/client", { params }))}
              />
            )}
          </div>
        </form>
      </div>
    </details>
  );
}
