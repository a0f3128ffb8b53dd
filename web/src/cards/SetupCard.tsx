import { useState } from "preact/hooks";
import type { Step } from "../api/types";
import { t } from "../i18n";
import { Button } from "../ui/Button";
import { ErrorText } from "../ui/ErrorText";
import { useTask } from "../ui/useTask";
import { CardShell } from "./CardShell";
import { CardStatus } from "./CardStatus";
import { type CardProps, describeCommandError } from "./commands";
import { DestinationNote } from "./DestinationNote";
import { SetupStep } from "./SetupStep";

export function SetupCard({ card, commands }: CardProps) {
  const cancelling = useTask(describeCommandError);
  // Counted into the steps' keys: asking to cancel drops what was typed, whatever the host answers.
  const [cancelAttempts, setCancelAttempts] = useState(0);
  const steps = card.steps ?? [];
  const alone = steps.length === 1;

  function cancel() {
    setCancelAttempts(cancelAttempts + 1);
    cancelling.run(() => commands.cancel(card));
  }

  return (
    <CardShell
      ghost={card.ghost}
      title={t("card.setupTitle", { name: card.ghost.name })}
      status={
        cancelling.error && !card.terminal ? <ErrorText>{cancelling.error}</ErrorText> : <CardStatus card={card} />
      }
      actions={
        <Button variant="quiet" busy={cancelling.busy} disabled={card.terminal} onClick={cancel}>
          {t("common.cancel")}
        </Button>
      }
    >
      {(alone || card.intro) &&
        groupBy(steps, (step) => JSON.stringify(step.destination)).map(([key, [step]]) => (
          <DestinationNote key={key} destination={step?.destination} />
        ))}
      {card.intro && <p>{card.intro}</p>}
      {groupBy(steps, (step) => step.groupId).map(([groupId, alternatives]) => (
        <div key={groupId} class="step-group">
          {alternatives.length > 1 && <p class="group-note">{t("card.anyOne")}</p>}
          <ul>
            {alternatives.map((step) => (
              <li key={`${step.id}/${cancelAttempts}`} class="step">
                <SetupStep card={card} commands={commands} step={step} alone={alone} />
              </li>
            ))}
          </ul>
        </div>
      ))}
    </CardShell>
  );
}

function groupBy(steps: Step[], keyOf: (step: Step) => string): [string, Step[]][] {
  const groups = new Map<string, Step[]>();
  for (const step of steps) groups.set(keyOf(step), [...(groups.get(keyOf(step)) ?? []), step]);
  return [...groups];
}
