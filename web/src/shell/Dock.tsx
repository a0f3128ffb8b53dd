import { ChevronLeft, ChevronRight, CircleAlert, CircleCheck, X } from "lucide-preact";
import { InteractionCard } from "../cards/InteractionCard";
import { t } from "../i18n";
import { cardCommands, cards, frontCardId, openCardCount } from "../state/interactions";
import { notice } from "../state/notice";
import { pluginNotices } from "../state/pluginNotices";
import { Button } from "../ui/Button";
import { useClickGuard } from "../ui/useClickGuard";
import { PluginNotice } from "./PluginNotice";

/** More would cover the page. Older ones show as these go. */
const mostNoticesShown = 3;

/** What needs the user, fixed over every page. It announces a card, and never takes the focus. */
export function Dock() {
  return (
    <aside class="dock" aria-label={t("dock.title")}>
      <p class="visually-hidden" aria-live="polite">
        {openCardCount.value > 0 && t("dock.announce", { total: openCardCount.value })}
      </p>
      <PluginNotices />
      <Notice />
      <CardStack />
    </aside>
  );
}

function PluginNotices() {
  const shown = pluginNotices.value.slice(-mostNoticesShown);
  // They stand on whatever else the dock holds, and move when that changes.
  const guard = useClickGuard([shown.map(({ id }) => id), cards.value.length, notice.value?.text].join());
  return (
    <div class="notices" role="log" {...guard}>
      {shown.map((entry) => (
        <PluginNotice key={entry.id} notice={entry} />
      ))}
    </div>
  );
}

function Notice() {
  if (!notice.value) return null;
  const { tone, text } = notice.value;
  const close = () => {
    notice.value = null;
  };
  return (
    <div class="notice">
      <p class={`status-line ${tone}`} role="alert">
        {tone === "success" ? <CircleCheck /> : <CircleAlert />}
        {text}
      </p>
      <Button variant="quiet" label={t("common.close")} onClick={close}>
        <X />
      </Button>
    </div>
  );
}

/** Draws one card however many wait: a new one never moves the one being typed in, and hundreds cost no more. */
function CardStack() {
  const all = cards.value;
  const index = Math.max(
    0,
    all.findIndex((card) => card.requestId === frontCardId.value),
  );
  const front = all[index];
  if (!front) return null;
  const turn = (by: number) => {
    frontCardId.value = all.at((index + by) % all.length)?.requestId ?? null;
  };
  return (
    <div class="stack">
      {all.length > 1 && (
        <div class="pager">
          <span>{t("dock.position", { position: index + 1, total: all.length })}</span>
          <Button variant="quiet" label={t("dock.previous")} onClick={() => turn(-1)}>
            <ChevronLeft />
          </Button>
          <Button variant="quiet" label={t("dock.next")} onClick={() => turn(1)}>
            <ChevronRight />
          </Button>
        </div>
      )}
      <InteractionCard key={front.requestId} card={front} commands={cardCommands} />
    </div>
  );
}
