import { useEffect, useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { plugins } from "../state/plugins";
import { Button } from "../ui/Button";
import { ErrorText } from "../ui/ErrorText";
import { Loading } from "../ui/Loading";
import { openOrOffer } from "./links";
import { followPage } from "./messages";
import { useFocusGuard } from "./useFocusGuard";
import { type OpenedPage, type PageName, useOpenedPage } from "./useOpenedPage";
import "./frames.css";

/** A browser does not say that a frame failed to load, so silence for this long stands for it. */
const loadTimeoutMs = 15_000;

interface Props {
  pluginId: string;
  page: PageName;
  title: string;
  /** The hosts that the plugin declares. */
  hosts: string[];
}

/** One of a plugin's own pages, on the plugin's origin. */
export function PluginFrame(props: Props) {
  const [attempt, setAttempt] = useState(0);
  if (!plugins.value) return <Loading />;
  const digest = plugins.value.data?.find(({ id }) => id === props.pluginId)?.digest;
  const key = [props.pluginId, props.page, digest, attempt].join();
  return <Opener key={key} {...props} retry={() => setAttempt(attempt + 1)} />;
}

function Opener({ retry, ...props }: Props & { retry(): void }) {
  const opened = useOpenedPage(props.pluginId, props.page);
  if (!opened) return <Loading />;
  if (!opened.data) return <Failure retry={retry}>{opened.error}</Failure>;
  return <Frame key={new URL(opened.data.url).origin} opened={opened.data} {...props} retry={retry} />;
}

function Frame({ opened, pluginId, hosts, page, title, retry }: Props & { opened: OpenedPage; retry(): void }) {
  const frame = useRef<HTMLIFrameElement>(null);
  // A later address is handed to the page instead: loading it would lose what the user has typed.
  const [src] = useState(opened.url);
  const [contentHeight, setContentHeight] = useState<number>();
  const [overdue, setOverdue] = useState(false);
  const { origin } = new URL(src);
  const { guarding, evicted, enter } = useFocusGuard(frame);

  useEffect(() => {
    const timer = setTimeout(() => setOverdue(true), loadTimeoutMs);
    const stop = followPage(frame, origin, setContentHeight, (url) => openOrOffer(url, pluginId, hosts));
    return () => {
      clearTimeout(timer);
      stop();
    };
  }, [origin, hosts.join()]);

  const loaded = contentHeight !== undefined;
  useEffect(() => {
    if (loaded) frame.current?.contentWindow?.postMessage({ plughost: "renewed", url: opened.url }, origin);
  }, [loaded, opened.url, origin]);

  if (evicted) return <Failure retry={retry}>{t("plugin.pageTookFocus")}</Failure>;
  return (
    <div class={`plugin-frame frame-of-${page}`} aria-busy={!loaded && !overdue}>
      <iframe
        ref={frame}
        src={src}
        title={title}
        tabIndex={guarding ? -1 : undefined}
        // The origin is the plugin's own, so keeping it gives the page nothing of the console's.
        sandbox="allow-scripts allow-same-origin allow-forms"
        allow="clipboard-write"
        style={{ height: loaded ? `${opened.height ?? contentHeight}px` : undefined }}
      />
      {guarding && (
        <button type="button" class="frame-shield" onClick={enter}>
          <span>{t("plugin.enterPage")}</span>
        </button>
      )}
      {!loaded && (
        <div class="frame-cover">
          {overdue ? <Failure retry={retry}>{`${origin}: ${t("common.unreachable")}`}</Failure> : <Loading />}
        </div>
      )}
    </div>
  );
}

function Failure({ children, retry }: { children?: string; retry(): void }) {
  return (
    <div class="frame-failure">
      <ErrorText>{children}</ErrorText>
      <Button onClick={retry}>{t("common.retry")}</Button>
    </div>
  );
}
