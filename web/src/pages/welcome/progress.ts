import { computed, signal } from "@preact/signals";
import { api, unwrap } from "../../api/client";
import { bridgePrefix } from "../../state/clients";
import { host } from "../../state/host";
import { onHostEvent } from "../../state/hostEvents";
import { plugins } from "../../state/plugins";
import { resource } from "../../state/resource";
import { runs } from "../../state/runs";
import { tokens } from "../../state/settings";

/** Enough that a few trial calls do not hide an agent's. */
const callsRead = 50;

export const calls = resource(async () => {
  const read = async (query: { limit: number; outcome?: string }) =>
    (await unwrap(api.GET("/v1/audit", { params: { query: { action: "call", ...query } } }))).entries;
  const recent = await read({ limit: callsRead });
  const anyReturned =
    recent.some(({ outcome }) => outcome === "ok") ||
    (recent.length === callsRead && (await read({ limit: 1, outcome: "ok" })).length > 0);
  return { recent, anyReturned };
});

onHostEvent(({ type }) => {
  if (type === "snapshot" || type === "audit.changed") calls.refresh();
});

/** A token that was only created is no client yet: the bridge has made it, or it has made a call. */
export const connectedClients = computed(() => {
  const callers = new Set(calls.state.value?.data?.recent.map(({ actor }) => actor));
  const agents = tokens.state.value?.data?.filter(({ role }) => role === "agent") ?? [];
  return agents.filter(({ id, name }) => name.startsWith(bridgePrefix) || callers.has(id));
});

/** Which of the first steps the host shows to be done, or null until that is known. */
export const progress = computed(() => {
  const sources = [plugins.value, tokens.state.value, calls.state.value];
  if (sources.includes(null)) return null;
  const done = {
    install: Boolean(plugins.value?.data?.length),
    connect: connectedClients.value.length > 0,
    // The audit log is written a moment after the call.
    call:
      Boolean(calls.state.value?.data?.anyReturned) || [...runs.value.values()].some((run) => run.status === "done"),
  };
  return { done, allDone: Object.values(done).every(Boolean), error: sources.find((source) => source?.error)?.error };
});

const storageKey = "plughost.guideLeft";
// A token's id, so that a new host at the same address starts with the guide. A member's tokens expire, and their id stays.
const visitor = computed(() => (host.value?.team ? host.value.user.id : host.value?.token.id));
const leftBy = signal(localStorage.getItem(storageKey));

export const guideLeft = computed(() => leftBy.value === visitor.value);

export function leaveGuide() {
  leftBy.value = visitor.peek() ?? "";
  localStorage.setItem(storageKey, leftBy.peek() ?? "");
}
