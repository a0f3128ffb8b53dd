import { CircleAlert, CircleCheck, Info, TriangleAlert, X } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { t } from "../i18n";
import { dropNotices, type ShownNotice } from "../state/pluginNotices";
import { pluginName } from "../state/plugins";
import { Button } from "../ui/Button";
import { NoticeContent } from "./NoticeContent";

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
      {tones[toneOf(notice)]}
      <div>
        <NoticeContent notice={notice} name={name} close={close} />
      </div>
      <Button variant="quiet" label={t("common.close")} onClick={close}>
        <X />
      </Button>
    </article>
  );
}

function toneOf(notice: ShownNotice): keyof typeof tones {
  if (notice.kind === "toast") return notice.tone;
  if (notice.kind === "loadError") return "error";
  return notice.kind === "host" || notice.kind === "permission" ? "warning" : "info";
}
