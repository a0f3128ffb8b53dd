import { computed } from "@preact/signals";
import { BookOpen, LogOut, Menu, Search, Settings, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { t } from "../i18n";
import { mayVisit } from "../state/allowed";
import { signOut } from "../state/auth";
import { paletteOpen } from "../state/commands";
import { isTeam } from "../state/host";
import { cards } from "../state/interactions";
import { plugins } from "../state/plugins";
import { isSettings, listPages, route } from "../state/route";
import { Brand } from "../ui/Brand";
import { Confirm } from "../ui/Confirm";
import { ConnectionState } from "./Connection";
import { describeKeys } from "./palette/keys";
import { placeIcons } from "./places";
import { RouteLink } from "./RouteLink";
import { SidebarPlugins } from "./SidebarPlugins";
import { SignedInAs } from "./SignedInAs";
import "./sidebar.css";

const updateCount = computed(() => plugins.value?.data?.filter((plugin) => plugin.updateAvailable).length ?? 0);

const sessionWaits = computed(() => cards.value.some((card) => card.waiting && !card.terminal));

/** A column beside the page or, on a phone, a bar whose menu covers it. */
export function Sidebar({ menuOpen, onMenu }: { menuOpen: boolean; onMenu(open: boolean): void }) {
  const menuButton = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    if (!menuOpen) return;
    const listening = new AbortController();
    function closeOnEscape({ key }: KeyboardEvent) {
      if (key !== "Escape") return;
      onMenu(false);
      menuButton.current?.focus();
    }
    addEventListener("keydown", closeOnEscape, { signal: listening.signal });
    matchMedia("(width < 760px)").addEventListener("change", () => onMenu(false), { signal: listening.signal });
    return () => listening.abort();
  }, [menuOpen]);

  return (
    <header class={menuOpen ? "sidebar menu-open" : "sidebar"}>
      <div class="sidebar-top">
        <Brand />
        <ConnectionState />
      </div>
      <div class="sidebar-tools">
        <button type="button" class="palette-opener" onClick={openPalette}>
          <Search />
          <span>{t("palette.open")}</span>
          <kbd class="keys">{describeKeys("Mod+K")}</kbd>
        </button>
        <button
          ref={menuButton}
          type="button"
          class="menu-button"
          aria-label={t("shell.menu")}
          aria-expanded={menuOpen}
          onClick={() => onMenu(!menuOpen)}
        >
          {menuOpen ? <X /> : <Menu />}
        </button>
      </div>
      <nav aria-label={t("shell.navigation")}>
        <Places />
        <SidebarPlugins />
        <div class="sidebar-bottom">
          <SignedInAs />
          <a class="nav-item" href="/docs" target="_blank" rel="noopener">
            <BookOpen />
            {t("shell.apiReference")}
          </a>
          <Confirm
            action={t("shell.signOut")}
            question={t("shell.signOutQuestion")}
            consequence={t(isTeam.value ? "team.signOutConsequence" : "shell.signOutConsequence")}
            onConfirm={signOut}
            opener={(open) => (
              <button class="nav-item" type="button" onClick={open}>
                <LogOut />
                {t("shell.signOut")}
              </button>
            )}
          />
        </div>
      </nav>
    </header>
  );
}

function openPalette() {
  paletteOpen.value = true;
}

function Places() {
  const total = updateCount.value;
  return (
    <div>
      {(["welcome", ...listPages] as const).filter(mayVisit).map((page) => {
        const Icon = placeIcons[page];
        return (
          <RouteLink key={page} class="nav-item" to={{ page }} current={route.value.page === page}>
            <Icon />
            <span class="nav-name">{t(`place.${page}`)}</span>
            {page === "market" && total > 0 && (
              <span class="nav-count" role="img" aria-label={t("shell.updates", { total })}>
                {total}
              </span>
            )}
            {page === "sessions" && sessionWaits.value && (
              <span class="badge nav-waits" role="img" aria-label={t("shell.sessionWaits")} />
            )}
          </RouteLink>
        );
      })}
      <RouteLink class="nav-item" to={{ page: "appearance" }} current={isSettings(route.value)}>
        <Settings />
        {t("place.settings")}
      </RouteLink>
    </div>
  );
}
