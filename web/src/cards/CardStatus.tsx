import { CircleCheck, CircleSlash, Info } from "lucide-preact";
import type { Card } from "../api/types";
import { t } from "../i18n";

/** Says what happens to the call behind a card. */
export function CardStatus({ card }: { card: Card }) {
  if (card.outcome === "ready") {
    return (
      <p class="status-line success">
        <CircleCheck />
        {t(card.waiting ? "card.outcome.ready" : "card.readyNoCall")}
      </p>
    );
  }
  if (card.outcome) {
    return (
      <p class="status-line">
        <CircleSlash />
        {t(`card.outcome.${card.outcome}`)}
      </p>
    );
  }
  return (
    <p class="status-line">
      {card.waiting ? <span class="pulse" /> : <Info />}
      {card.waiting ? t("card.waiting", { tool: card.tool ?? card.ghost.name }) : t("card.noCall")}
    </p>
  );
}
