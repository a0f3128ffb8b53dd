import { useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { Destination, OAuthStatus } from "../../../api/types";
import { DestinationNote } from "../../../cards/DestinationNote";
import { PasteCallback } from "../../../cards/PasteCallback";
import { t } from "../../../i18n";
import { cardCommands } from "../../../state/interactions";
import { Button } from "../../../ui/Button";
import { Chip } from "../../../ui/Chip";
import { Confirm } from "../../../ui/Confirm";
import { ErrorText } from "../../../ui/ErrorText";
import { ExternalLink } from "../../../ui/ExternalLink";
import { Icon } from "../../../ui/Icon";
import { openInNewTab } from "../../../ui/links";
import { useTask } from "../../../ui/useTask";
import { OAuthClient } from "./OAuthClient";
import { useWhose } from "./whose";

interface Props {
  pluginId: string;
  signIn: OAuthStatus;
  destination?: Destination;
  /** A remote MCP server names its provider only when it asks for a sign-in. */
  discovered: boolean;
}

export function OAuthRow({ pluginId, signIn, destination, discovered }: Props) {
  const task = useTask();
  const [blockedUrl, setBlockedUrl] = useState<string>();
  // A sign-in counts as under way until the accounts change.
  const [accountsAtStart, setAccountsAtStart] = useState<string>();
  const accounts = JSON.stringify(signIn.accounts);
  const path = { id: pluginId, key: signIn.key };
  const query = useWhose();

  const startSignIn = async () =>
    (await unwrap(api.POST("/v1/plugins/{id}/oauth/{key}/connect", { params: { path, query } }))).openUrl;
  const connect = () =>
    task.run(async () => {
      setBlockedUrl(await openInNewTab(startSignIn()));
      setAccountsAtStart(accounts);
    });
  const makeDefault = (accountId: string) =>
    task.run(() =>
      unwrap(api.POST("/v1/plugins/{id}/oauth/{key}/default", { params: { path, query }, body: { accountId } })),
    );
  const remove = (accountId: string) =>
    unwrap(
      api.DELETE("/v1/plugins/{id}/oauth/{key}/accounts/{accountId}", {
        params: { path: { ...path, accountId }, query },
      }),
    );

  return (
    <div class="panel-row stacked">
      <div class="action-row">
        <div>
          <h3>{signIn.label}</h3>
          <DestinationNote destination={destination} />
          {discovered && (
            <p class="hint">
              {t(signIn.issuer ? "credentials.issuer" : "credentials.notAsked", { issuer: signIn.issuer })}
            </p>
          )}
        </div>
        <Button disabled={!signIn.clientConfigured} onClick={connect}>
          {t(signIn.accounts.length > 0 ? "credentials.addAccount" : "credentials.connect")}
        </Button>
      </div>
      {blockedUrl && <ExternalLink href={blockedUrl}>{t("common.tabBlocked")}</ExternalLink>}
      {accountsAtStart === accounts && (
        <PasteCallback onSubmit={(url) => cardCommands.finishSignIn(url).then(() => setAccountsAtStart(undefined))} />
      )}
      <ErrorText>{task.error ?? signIn.lastError}</ErrorText>
      {signIn.accounts.length > 0 && (
        <ul class="accounts">
          {signIn.accounts.map(({ id, label, status, isDefault, scopeStale, avatarDataUrl }) => {
            const name = label ?? t("credentials.unnamedAccount");
            return (
              <li key={id} class="action-row">
                <div class="labelled">
                  <Icon name={name} src={avatarDataUrl ?? undefined} />
                  {name}
                  {isDefault && <Chip>{t("credentials.default")}</Chip>}
                  {status === "expired" && <Chip tone="warning">{t("credentials.expired")}</Chip>}
                  {scopeStale && <Chip tone="warning">{t("credentials.scopeStale")}</Chip>}
                </div>
                <div class="actions">
                  {(status === "expired" || scopeStale) && <Button onClick={connect}>{t("common.reconnect")}</Button>}
                  {!isDefault && (
                    <Button variant="quiet" onClick={() => makeDefault(id)}>
                      {t("credentials.makeDefault")}
                    </Button>
                  )}
                  <Confirm
                    action={t("credentials.remove")}
                    question={t("credentials.removeQuestion", { name })}
                    consequence={t("credentials.removeConsequence")}
                    onConfirm={() => remove(id)}
                  />
                </div>
              </li>
            );
          })}
        </ul>
      )}
      <OAuthClient pluginId={pluginId} signIn={signIn} discovered={discovered} />
    </div>
  );
}
