import { useRef, useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { OAuthStatus } from "../../../api/types";
import { t } from "../../../i18n";
import { Button } from "../../../ui/Button";
import { Confirm } from "../../../ui/Confirm";
import { ErrorText } from "../../../ui/ErrorText";
import { TextField } from "../../../ui/TextField";
import { useTask } from "../../../ui/useTask";
import { RedirectUri } from "./RedirectUri";
import { useWhose } from "./whose";

interface Props {
  pluginId: string;
  signIn: OAuthStatus;
  discovered: boolean;
}

function describeClient({ clientConfigured, clientCustom, issuer }: OAuthStatus, discovered: boolean): string {
  if (clientCustom) return t("client.custom");
  if (clientConfigured) return t(discovered ? "client.registered" : "client.builtIn");
  return issuer ? t("client.noRegistration", { issuer }) : t("client.missing");
}

/** The redirect URI to register with a provider, and the client that the owner got for it. */
export function OAuthClient({ pluginId, signIn, discovered }: Props) {
  const [clientId, setClientId] = useState("");
  const [clientSecret, setClientSecret] = useState("");
  // It opens once a client is wanted, and saving one does not snap it shut.
  const wanted = useRef(false);
  wanted.current ||= !signIn.clientConfigured;
  const saving = useTask();
  const params = { path: { id: pluginId, key: signIn.key }, query: useWhose() };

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
    <details open={wanted.current}>
      <summary>{t("client.title")}</summary>
      <div class="fields">
        <p class="hint">{describeClient(signIn, discovered)}</p>
        <RedirectUri path={params.path} uri={signIn.redirectUri} />
        <form class="fields" onSubmit={save}>
          <TextField label={t("client.id")} value={clientId} onChange={setClientId} required />
          <TextField label={t("client.secret")} value={clientSecret} onChange={setClientSecret} secret />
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
