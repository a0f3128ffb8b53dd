import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { token } from "../api/token";
import { t } from "../i18n";
import { host, isOwner } from "../state/host";
import { providerAnswer } from "../state/provider";
import { hrefOf, type Route, route } from "../state/route";
import { Loading } from "../ui/Loading";
import { lazy } from "../ui/lazy";
import { Connected, connectedPath } from "./Connected";
import { OfflineBanner } from "./Connection";
import { Dock } from "./Dock";
import { Page } from "./Page";
import { Palette } from "./palette/Palette";
import { Sidebar } from "./Sidebar";
import { SignedOut } from "./SignedOut";
import { Verdict } from "./Verdict";
import "./shell.css";

const ViewerPage = lazy(async () => (await import("../pages/viewer/ViewerPage")).ViewerPage);

/** The person whose call gave out the link that opened this tab. */
const linkIsFor = new URLSearchParams(location.search).get("for");

export function App() {
  if (!token.value || providerAnswer.value) return <SignedOut />;
  if (!host.value)
    return (
      <main>
        <OfflineBanner />
        <Loading />
      </main>
    );
  if (linkIsFor && linkIsFor !== host.value.user.id)
    return <Verdict title={t("othersLink.title")} detail={t("othersLink.detail")} />;
  if (location.pathname === connectedPath) return <Connected />;
  return isOwner.value ? <Console /> : <ViewerPage />;
}

function Console() {
  const current = route.value;
  const main = useRef<HTMLElement>(null);
  // On a phone the menu covers the page. Any navigation makes a new route, which closes it.
  const [menuOpenAt, setMenuOpenAt] = useState<Route>();
  const menuOpen = menuOpenAt === current;

  const [path] = hrefOf(current).split("?");
  const shownPath = useRef(path);
  useLayoutEffect(() => {
    if (shownPath.current === path) return;
    shownPath.current = path;
    // A tab that was just chosen keeps the focus, and so does a card.
    if (!document.activeElement?.closest("main, .dock")) main.current?.focus({ preventScroll: true });
  }, [path]);

  function skip(event: Event) {
    event.preventDefault();
    main.current?.focus();
  }

  return (
    <div class={holdsForm(current) ? "app beside-card" : "app"}>
      {/* biome-ignore lint/a11y/useValidAnchor: following the fragment would add to the history. */}
      <a class="skip-link" href="#content" onClick={skip}>
        {t("shell.skip")}
      </a>
      <Sidebar menuOpen={menuOpen} onMenu={(open) => setMenuOpenAt(open ? current : undefined)} />
      <main ref={main} id="content" tabIndex={-1} inert={menuOpen}>
        <OfflineBanner />
        <div class="page">
          <Page current={current} />
        </div>
      </main>
      <Dock />
      <Palette />
    </div>
  );
}

/** Whether a card may lead to the page, which must then be usable with that card in view. */
function holdsForm(current: Route): boolean {
  return current.page === "plugin" ? current.tab !== undefined : current.page !== "welcome";
}
