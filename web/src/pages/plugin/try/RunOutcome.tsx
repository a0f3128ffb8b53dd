import { CircleAlert, CircleCheck, CircleSlash } from "lucide-preact";
import { useLayoutEffect } from "preact/hooks";
import { t } from "../../../i18n";
import { cards, frontCardId } from "../../../state/interactions";
import type { Run } from "../../../state/runs";
import { Button } from "../../../ui/Button";
import { ResultContent } from "./ResultContent";
import { ResultImages } from "./ResultImages";

export function RunOutcome({ run }: { run: Run }) {
  switch (run.status) {
    case "running":
      return <Progress run={run} />;
    case "done":
      return (
        <>
          <p class="status-line success" role="status">
            <CircleCheck />
            {t("try.returned", { tool: run.tool })}
          </p>
          <ResultImages names={run.images} />
          <ResultContent envelope={run.envelope} />
        </>
      );
    case "failed":
      return (
        <div role="alert">
          <p class="labelled danger">
            <CircleAlert />
            {t("try.failed", { tool: run.tool })}
            {run.errorCode && <code class="tag">{run.errorCode}</code>}
          </p>
          <p class="failure muted">{run.message}</p>
        </div>
      );
    case "cancelled":
      return (
        <p class="status-line muted" role="status">
          <CircleSlash />
          {t("try.cancelled")}
        </p>
      );
  }
}

function Progress({ run }: { run: Extract<Run, { status: "running" }> }) {
  const cardId = cards.value.find(
    (card) => run.sessionId && card.sessionId === run.sessionId && !card.terminal,
  )?.requestId;
  useLayoutEffect(() => {
    if (cardId) frontCardId.value = cardId;
  }, [cardId]);
  return (
    <div class="labelled">
      <p class="status-line" role="status">
        <span class={cardId ? "pulse" : "spinner"} />
        {t(cardId ? "try.waiting" : "try.running", { tool: run.tool })}
      </p>
      <Button variant="quiet" onClick={run.cancel}>
        {t("try.cancel")}
      </Button>
    </div>
  );
}
