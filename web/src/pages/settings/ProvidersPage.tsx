import { useState } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import type { Provider } from "../../api/types";
import { t } from "../../i18n";
import { providers } from "../../state/settings";
import { Button } from "../../ui/Button";
import { Chip } from "../../ui/Chip";
import { Confirm } from "../../ui/Confirm";
import { ErrorText } from "../../ui/ErrorText";
import { Loading } from "../../ui/Loading";
import { PageHead } from "../../ui/PageHead";
import { modelKinds, ProviderForm } from "./ProviderForm";

export function ProvidersPage() {
  const list = providers.state.value;
  return (
    <>
      <PageHead title={t("providers.title")} lead={t("providers.lead")} />
      {!list && <Loading />}
      <ErrorText>{list?.error}</ErrorText>
      {list?.data && (
        <section class="panel" aria-label={t("providers.title")}>
          {list.data.map((provider) => (
            <ProviderRow key={provider.id} provider={provider} />
          ))}
          <NewProvider taken={list.data.map(({ id }) => id)} />
        </section>
      )}
    </>
  );
}

function NewProvider({ taken }: { taken: string[] }) {
  const [adding, setAdding] = useState(false);
  const close = () => setAdding(false);
  return (
    <div class="panel-row">
      {adding || taken.length === 0 ? (
        <ProviderForm taken={taken} onSaved={close} onCancel={taken.length > 0 ? close : undefined} />
      ) : (
        <Button onClick={() => setAdding(true)}>{t("providers.add")}</Button>
      )}
    </div>
  );
}

function ProviderRow({ provider }: { provider: Provider }) {
  const [editing, setEditing] = useState(false);
  const close = () => setEditing(false);
  const { id, baseUrl, keySaved, expired, models } = provider;
  return (
    <article class="panel-row stacked" aria-label={id}>
      <div class="action-row">
        <div>
          <div class="labelled">
            <h2>{id}</h2>
            {expired && <Chip tone="warning">{t("credentials.refused")}</Chip>}
            {!expired && (
              <Chip tone={keySaved ? "success" : "neutral"}>
                {t(keySaved ? "providers.keySaved" : "providers.noKey")}
              </Chip>
            )}
          </div>
          <p class="hint">{baseUrl}</p>
        </div>
        <div class="actions">
          <Confirm
            action={t("credentials.remove")}
            question={t("credentials.removeQuestion", { name: id })}
            consequence={t("providers.removeConsequence")}
            onConfirm={() => unwrap(api.DELETE("/v1/providers/{id}", { params: { path: { id } } }))}
          />
          <Button onClick={() => setEditing(!editing)}>{t(editing ? "common.cancel" : "common.edit")}</Button>
        </div>
      </div>
      {editing ? (
        <ProviderForm saved={provider} onSaved={close} />
      ) : (
        <ul class="labelled hint">
          {modelKinds
            .filter((kind) => models[kind])
            .map((kind) => (
              <li key={kind}>
                {t(`providers.model.${kind}`)} <code class="tag">{models[kind]}</code>
              </li>
            ))}
        </ul>
      )}
    </article>
  );
}
