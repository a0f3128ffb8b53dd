import { api, unwrap } from "../api/client";
import { t } from "../i18n";
import { isAdmin } from "../state/host";
import { showPanel } from "../state/panels";
import type { ShownNotice } from "../state/pluginNotices";
import { reloadPlugin } from "../state/plugins";
import { Button } from "../ui/Button";
import { Copyable } from "../ui/Copyable";
import { ErrorText } from "../ui/ErrorText";
import { Literal } from "../ui/Literal";
import { OfferedLink } from "../ui/OfferedLink";
import { useTask } from "../ui/useTask";
import { RouteLink } from "./RouteLink";

export function NoticeContent({ notice, name, close }: { notice: ShownNotice; name: string; close(): void }) {
  const { pluginId } = notice;
  const params = { path: { id: pluginId } };
  switch (notice.kind) {
    case "toast":
      return (
        <>
          <p class="hint">{t("card.pluginSays", { name })}</p>
          <p>{notice.text}</p>
        </>
      );
    case "notification":
      return (
        <>
          <p class="hint">{t("card.pluginSays", { name })}</p>
          <p>
            <strong>{notice.title}</strong>
          </p>
          {notice.body && <p>{notice.body}</p>}
        </>
      );
    case "preview":
      return (
        <>
          <p>{t("pluginUi.preview", { name })}</p>
          <OfferedLink url={notice.url} onOpen={close} />
        </>
      );
    case "file":
    case "clipboard":
      return (
        <>
          <p>{t(`pluginUi.${notice.kind}`, { name })}</p>
          <Copyable text={notice.text} />
        </>
      );
    case "result":
      return (
        <p>
          {t("pluginUi.result", { name })}{" "}
          <RouteLink class="card-link" to={{ page: "plugin", pluginId }}>
            {t("pluginUi.view")}
          </RouteLink>
        </p>
      );
    case "panel":
      return (
        <Offer
          text={t("pluginUi.panel", { name })}
          subject={notice.workspace}
          action={t("examples.open")}
          onAccept={async () => showPanel(pluginId, notice.workspace)}
        />
      );
    case "loadError":
      return (
        <Offer
          text={t("pluginUi.loadError", { name })}
          subject={notice.message}
          action={t("plugin.reload")}
          forAdmins
          onAccept={() => reloadPlugin(pluginId).then(close)}
        />
      );
    case "permission": {
      const body = { permissions: [notice.permission] };
      return (
        <Offer
          text={t("pluginUi.revokedPermission", { name })}
          subject={notice.permission}
          forAdmins
          action={t("question.choice.allow")}
          onAccept={() => unwrap(api.POST("/v1/plugins/{id}/permissions/grant", { params, body })).then(close)}
        />
      );
    }
    case "host": {
      const body = { host: notice.host };
      return (
        <Offer
          text={t("pluginUi.undeclaredHost", { name })}
          subject={notice.host}
          forAdmins
          action={t("question.choice.allow")}
          onAccept={() => unwrap(api.POST("/v1/plugins/{id}/hosts", { params, body })).then(close)}
        />
      );
    }
  }
}

interface OfferProps {
  text: string;
  subject?: string;
  action: string;
  forAdmins?: boolean;
  onAccept(): Promise<unknown>;
}

function Offer({ text, subject, action, forAdmins, onAccept }: OfferProps) {
  const accepting = useTask();
  return (
    <>
      <p>{text}</p>
      <div class="action-row">
        <div class="offer-subject">{subject && <Literal>{subject}</Literal>}</div>
        {forAdmins && !isAdmin.value ? (
          <p class="hint">{t("team.askAdmin")}</p>
        ) : (
          <Button busy={accepting.busy} onClick={() => accepting.run(onAccept)}>
            {action}
          </Button>
        )}
      </div>
      <ErrorText>{accepting.error}</ErrorText>
    </>
  );
}
