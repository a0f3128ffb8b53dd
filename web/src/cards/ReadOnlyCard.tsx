import type { Card, Step } from "../api/types";
import { t } from "../i18n";
import { Chip } from "../ui/Chip";
import { CardShell } from "./CardShell";
import { CardStatus } from "./CardStatus";
import { groupBy } from "./steps";
import { cardTitle } from "./wording";

/** A viewer's copy of any kind of card: what waits, and where to finish it. */
export function ReadOnlyCard({ card }: { card: Card }) {
  return (
    <CardShell ghost={card.ghost} title={cardTitle(card)} status={<CardStatus card={card} />}>
      {groupBy(card.steps ?? [], (step) => step.groupId).map(([groupId, alternatives]) => (
        <div key={groupId} class="step-group">
          {alternatives.length > 1 && <p class="group-note">{t("card.anyOne")}</p>}
          <ul>
            {alternatives.map((step) => (
              <li key={step.id} class="step">
                <div class="labelled">
                  <h3>{step.title}</h3>
                  <Progress step={step} />
                </div>
              </li>
            ))}
          </ul>
        </div>
      ))}
      <p class="destination">{t("viewer.finishElsewhere")}</p>
    </CardShell>
  );
}

function Progress({ step: { phase, state } }: { step: Step }) {
  switch (phase) {
    case "pending":
    case "cancelled":
      return null;
    case "satisfied":
      return <Chip tone="success">{t(state === "satisfied" ? "card.action.done" : "card.action.notNeeded")}</Chip>;
    case "failed":
      return <Chip tone="danger">{t("viewer.failed")}</Chip>;
    default:
      return <Chip>{t("viewer.underWay")}</Chip>;
  }
}
