import { computed, signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import { token } from "../api/token";
import type { Host } from "../api/types";

const lastAnswer = signal<{ token: string | null; host: Host } | null>(null);

/** The host as the current token sees it, or null until that is known. */
export const host = computed(() => (lastAnswer.value?.token === token.value ? lastAnswer.value.host : null));

/** False until the role is known, so that nothing is asked that a viewer would be refused. */
export const isOwner = computed(() => host.value?.token.role === "owner");

/** Whether the person may change what everyone shares. On a personal install they always may. */
export const isAdmin = computed(() => host.value?.user.admin === true);

export const isTeam = computed(() => host.value?.team === true);

export async function loadHost() {
  const asking = token.peek();
  // The connection's state already shows a host that does not answer.
  const answer = await unwrap(api.GET("/v1/host")).catch(() => null);
  if (answer && asking === token.peek()) lastAnswer.value = { token: asking, host: answer };
}
