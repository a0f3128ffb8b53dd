import { useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { Connection, ConnectionsStatus } from "../../../api/types";
import { t } from "../../../i18n";
import { Button } from "../../../ui/Button";
import { Chip } from "../../../ui/Chip";
import { Confirm } from "../../../ui/Confirm";
import { ErrorText } from "../../../ui/ErrorText";
import { useTask } from "../../../ui/useTask";
import { ConnectionForm } from "./ConnectionForm";
import { useWhose } from "./whose";

export function ConnectionsRow({ pluginId, status }: { pluginId: string; status: ConnectionsStatus }) {
  const { connections, maxConnections } = status;
  const [editing, setEditing] = useState<Connection | "new">();
  const task = useTask();
  const path = { id: pluginId, key: status.key };
  const query = useWhose();
  const renewed = connections.find(({ id }) => editing !== "new" && id === editing?.id);
  const formShown = editing === "new" || renewed || connections.length === 0;
  const full = connections.length >= maxConnections;
  const close = () => setEditing(undefined);

  const makeDefault = (connectionId: string) =>
    task.run(() =>
      unwrap(
        api.POST("/v1/plugins/{id}/connections/{key}/default", { params: { path, query }, body: { connectionId } }),
      ),
    );
  const remove = (connectionId: string) =>
    unwrap(
      api.DELETE("/v1/plugins/{id}/connections/{key}/{connectionId}", {
        params: { path: { ...path, connectionId }, query },
      }),
    );

  return (
    <div class="panel-row stacked">
      <div class="action-row">
        <div>
          <h3>{status.label}</h3>
          <p class="hint">{full ? t("connections.full", { limit: maxConnections }) : status.hint}</p>
        </div>
        {!formShown && !full && <Button onClick={() => setEditing("new")}>{t("connections.add")}</Button>}
      </div>
      <ErrorText>{task.error}</ErrorText>
      {connections.length > 0 && (
        <ul class="accounts">
          {connections.map((connection) => {
            const { id, host, label, tail, isDefault, expired } = connection;
            return (
              <li key={id} class="action-row">
                <div class="labelled">
                  {host}
                  <span class="hint">{[label, tail && `···${tail}`].filter(Boolean).join(" ")}</span>
                  {isDefault && <Chip>{t("credentials.default")}</Chip>}
                  {expired && <Chip tone="warning">{t("credentials.refused")}</Chip>}
                </div>
                <div class="actions">
                  {!isDefault && (
                    <Button variant="quiet" onClick={() => makeDefault(id)}>
                      {t("credentials.makeDefault")}
                    </Button>
                  )}
                  <Button variant={expired ? "secondary" : "quiet"} onClick={() => setEditing(connection)}>
                    {t("connections.renew")}
                  </Button>
                  <Confirm
                    action={t("credentials.remove")}
                    question={t("credentials.removeQuestion", { name: host })}
                    consequence={t("connections.removeConsequence")}
                    onConfirm={() => remove(id)}
                  />
                </div>
              </li>
            );
          })}
        </ul>
      )}
      {formShown && (
        <ConnectionForm
          key={renewed?.id}
          path={path}
          renewed={renewed}
          onSaved={close}
          onCancel={connections.length > 0 ? close : undefined}
        />
      )}
    </div>
  );
}
