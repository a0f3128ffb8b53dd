import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../api/client";
import { t } from "../i18n";
import { dropNotices, type ShownNotice } from "../state/pluginNotices";
import { pluginName } from "../state/plugins";
import { Button } from "../ui/Button";
import { ErrorText } from "../ui/ErrorText";
import { Literal } from "../ui/Literal";
import { OfferedLink } from "../ui/OfferedLink";
import { useTask } from "../ui/useTask";
import { RouteLink } from "./RouteLink";

/** Long enough to read the 200 characters that a toast may have. */
const lifetimeMs = 10_000;

const tones = {
  info: <Info class="muted" />,
  success: <CircleCheck class="success" />,
  warning: <TriangleAlert class="warning" />,
  error: <CircleAlert class="danger" />,
};

/** One notice, always under the name of its plugin. One that needs no decision goes by itself, unless it is being read. */
export function PluginNotice({ notice }: { notice: ShownNotice }) {
  const [held, setHeld] = useState(false);
  const close = () => dropNotices(({ id }) => id === notice.id);
  const name = pluginName(notice.pluginId);
  const passing = notice.kind === "toast" || notice.kind === "result";
  useEffect(() => {
    if (!passing || held) return;
    const timer = setTimeout(close, lifetimeMs);
    return () => clearTimeout(timer);
  }, [held]);

  return (
    <article
      class="notice from-plugin"
      aria-label={name}
      onPointerEnter={() => setHeld(true)}
      onPointerLeave={() => setHeld(false)}
      onFocusIn={() => setHeld(true)}
      onFocusOut={() => setHeld(false)}
    >
      {tones[notice.kind === "toast" ? notice.tone : notice.kind === "host" ? "warning" : "info"]}
      <div>
        <Content notice={notice} name={name} close={close} />
      </div>
      <Button variant="quiet" label={t("common.close")} onClick={close}>
        <X />
      </Button>
    </article>
  );
}

function Content({ notice, name, close }: { notice: ShownNotice; name: string; close(): void }) {
  const allowing = useTask();
  switch (notice.kind) {
    case "toast":
      return (
        <>
          <p class="hint">{t("card.pluginSays", { name })}</p>
          <p>{notice.text}</p>
        </>
      );
    case "preview":
      return (
        <>
          <p>{t("pluginUi.preview", { name })}</p>
          <OfferedLink url={notice.url} onOpen={close} />
        </>
      );
    case "result":
      return (
        <p>
          {t("pluginUi.result", { name })}{" "}
          <RouteLink class="card-link" to={{ page: "plugin", pluginId: notice.pluginId }}>
            {t("pluginUi.view")}
          </RouteLink>
        </p>
      );
    case "host": {
      const options = { params: { path: { id: notice.pluginId } }, body: { host: notice.host } };
      const allow = () => unwrap(api.POST("/v1/plugins/{id}/hosts", options)).then(close);
      return (
        <>
          <p>{t("pluginUi.undeclaredHost", { name })}</p>
          <div class="action-row">
            <Literal>{notice.host}</Literal>
            <Button busy={allowing.busy} onClick={() => allowing.run(allow)}>
              {t("question.choice.allow")}
            </Button>
          </div>
          <ErrorText>{allowing.error}</ErrorText>
        </>
      );
    }
  }
}
