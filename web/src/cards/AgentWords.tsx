import type { Step } from "../api/types";
import { t } from "../i18n";
import { Quote } from "../ui/Quote";

/** A planned step's title and description. It belongs below the step's label and destination, which are the host's. */
export function AgentWords({ step: { title, description, label } }: { step: Step }) {
  return (
    <Quote by={t("card.agentSays")}>
      {title !== label && title !== description && <p>{title}</p>}
      <p class="hint">{description}</p>
    </Quote>
  );
}
