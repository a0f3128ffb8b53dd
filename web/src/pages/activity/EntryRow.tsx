import { t } from "../../i18n";
import { RouteLink } from "../../shell/RouteLink";
import { memberName } from "../../state/members";
import { pluginName } from "../../state/plugins";
import { Chip } from "../../ui/Chip";
import { revealed } from "../../ui/revealed";
import { actorName, isOwn, tokenName } from "./clients";
import type { Entry } from "./feed";
import { formatDuration, formatMoment } from "./format";
import { actionWords, outcomeTone, outcomeWords } from "./wording";

/** For the eye only: each row names its own figures for a screen reader. */
export function EntryColumns({ wholeLog }: { wholeLog: boolean }) {
  return (
    <div class="entry entry-columns" aria-hidden="true">
      <span class="entry-time">{t("activity.time")}</span>
      {wholeLog && <span class="entry-action">{t("activity.action")}</span>}
      <span class="entry-plugin">{t("activity.plugin")}</span>
      <span class="entry-target">{t(wholeLog ? "activity.subject" : "activity.tool")}</span>
      <span class="entry-actor">{t("activity.who")}</span>
      <span class="entry-outcome">{t("activity.outcome")}</span>
      <span class="entry-duration">{t("activity.duration")}</span>
      {!wholeLog && <span class="entry-wait">{t("activity.wait")}</span>}
    </div>
  );
}

export function EntryRow({ entry, wholeLog }: { entry: Entry; wholeLog: boolean }) {
  const { at, action, pluginId, target = "", outcome } = entry;
  const words = actionWords(action);
  const actor = isOwn(entry) ? actorName(entry.actor) : revealed(memberName(entry.userId));
  const named = action.startsWith("member.") ? memberName : action.startsWith("token.") && isOwn(entry) && tokenName;
  return (
    <div class="entry">
      <time class="entry-time" dateTime={at} title={at}>
        {formatMoment(at)}
      </time>
      {wholeLog && (
        <span class="entry-action" title={action}>
          {words ?? <code>{action}</code>}
        </span>
      )}
      <span class="entry-plugin">
        {pluginId && (
          // A caller may have made the id up, so it is escaped on its way into an address.
          <RouteLink class="entry-link" to={{ page: "plugin", pluginId: encodeURIComponent(pluginId) }}>
            {revealed(pluginName(pluginId))}
          </RouteLink>
        )}
      </span>
      <span class="entry-target" title={target}>
        {target && (named ? revealed(named(target)) : <code>{revealed(target)}</code>)}
      </span>
      <span class="entry-actor" title={actor}>
        {actor}
      </span>
      <span class="entry-outcome" title={outcome}>
        <Chip tone={outcomeTone(outcome)}>{outcomeWords(outcome)}</Chip>
      </span>
      <Figure class="entry-duration" label={t("activity.duration")} ms={entry.durationMs} />
      {!wholeLog && <Figure class="entry-wait" label={t("activity.wait")} ms={entry.waitMs} />}
    </div>
  );
}

function Figure({ class: className, label, ms }: { class: string; label: string; ms?: number }) {
  return (
    <span class={className}>
      {!!ms && (
        <>
          <span class="entry-label">{label} </span>
          {formatDuration(ms)}
        </>
      )}
    </span>
  );
}
