import { CircleCheck, CircleSlash, Info } from "lucide-preact";
import type { Card } from "../api/types";
import { t } from "../i18n";
import { describeOutcome } from "./wording";

/** Says what happens to the call behind a card. */
export function CardStatus({ card }: { card: Card }) {
  if (card.outcome) {
    const good = card.outcome === "ready" || card.outcome === "allowed";
    return (
      <p class={good ? "status-line success" : "status-line"}>
        {good ? <CircleCheck /> : <CircleSlash />}
        {describeOutcome(card, card.outcome)}
      </p>
    );
  }
  const setup = card.kind === "plugin_setup";
  if (card.waiting) {
    return (
      <p class="status-line">
        <span class="pulse" />
        {t(setup ? "card.waiting" : "question.waiting", { tool: card.tool ?? card.ghost.name })}
      </p>
    );
  }
  return (
    <p class="status-line">
      <Info />
      {t(setup || card.question?.topic === "tool" ? "card.noCall" : "question.silence")}
    </p>
  );
}
