import type { operations } from "../../api/schema.gen";
import { mayVisit } from "../../state/allowed";
import { navigate } from "../../state/route";

export type AuditFilter = NonNullable<operations["listAudit"]["parameters"]["query"]>;

const hourMs = 3_600_000;
const spanMs = { hour: hourMs, day: 24 * hourMs, week: 7 * 24 * hourMs };

export type Span = keyof typeof spanMs;

export const spans = Object.keys(spanMs) as Span[];

export const spanNamed = (name?: string) => spans.find((span) => span === name);

export const filterNames = ["user", "plugin", "action", "outcome", "actor", "time", "from", "to"] as const;

/** What the page keeps in its address. `time` is a span, or `range` with `from` and `to`. */
export type Address = Partial<Record<"view" | "span" | (typeof filterNames)[number], string>>;

export function routeTo(address: Address) {
  return { page: "activity", query: Object.fromEntries(Object.entries(address).filter(([, value]) => value)) } as const;
}

export const go = (address: Address) => navigate(routeTo(address), "replaceState");

/** The moment that a text names, if it names one. */
export function momentOf(text = ""): Date | undefined {
  const moment = new Date(text);
  // The API takes only years of four digits, and a year that is half typed has fewer.
  return moment.getUTCFullYear() >= 1000 && moment.getUTCFullYear() <= 9999 ? moment : undefined;
}

export function auditFilter({ view, user, plugin, action, outcome, actor, time, from, to }: Address): AuditFilter {
  const span = spanNamed(time);
  return {
    user: mayVisit("members") ? user : undefined,
    pluginId: plugin,
    action: view === "log" ? action : "call",
    actor,
    ...(outcome === "failed" ? { failed: true } : { outcome }),
    ...(span && { since: new Date(Date.now() - spanMs[span]).toISOString() }),
    ...(time === "range" && { since: momentOf(from)?.toISOString(), until: momentOf(to)?.toISOString() }),
  };
}
