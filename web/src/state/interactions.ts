import { computed, signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import { Refusal } from "../api/errors";
import type { Card } from "../api/types";
import type { CardCommands } from "../cards/commands";
import { visit } from "./visit";

const byId = signal<ReadonlyMap<string, Card>>(new Map());

/** The cards, oldest first. */
export const cards = computed(() => [...byId.value.values()]);

export const openCardCount = computed(() => cards.value.filter((card) => !card.terminal).length);

/** The card that the user asked to see. Without it, the oldest is in front. */
export const frontCardId = signal<string | null>(null);

export function replaceCards(snapshot: Card[]) {
  byId.value = new Map(snapshot.map((card) => [card.requestId, newest(card)]));
}

export function putCard(card: Card) {
  byId.value = new Map(byId.peek()).set(card.requestId, newest(card));
}

/** Takes a card from a REST answer, which may arrive after its dismissal: only events add cards. */
export function updateCard(card: Card) {
  if (newest(card) === card && byId.peek().has(card.requestId)) putCard(card);
}

export function removeCard(requestId: string): Card | undefined {
  const rest = new Map(byId.peek());
  const card = rest.get(requestId);
  if (rest.delete(requestId)) byId.value = rest;
  return card;
}

export const cardCommands: CardCommands = {
  visit,
  finishSignIn: (url) => unwrap(api.POST("/v1/oauth/callback", { body: { url } })),
  listDirectories: (path) => unwrap(api.GET("/v1/directories", { params: { query: { path } } })),
  async run({ requestId, revision }, actionId, value) {
    const body = { kind: "run_action", actionId, value, expectedRevision: revision } as const;
    const request = api.POST("/v1/interactions/{requestId}/resolve", { params: { path: { requestId } }, body });
    return (await unwrap(request).catch(adoptReturnedCard)).openUrl;
  },
  async submitSecret({ requestId, revision }, actionId, value) {
    const body = { actionId, expectedRevision: revision, value };
    const request = api.POST("/v1/interactions/{requestId}/secret", { params: { path: { requestId } }, body });
    await unwrap(request).catch(adoptReturnedCard);
  },
  async cancel({ requestId, revision }) {
    const body = { kind: "cancel", expectedRevision: revision } as const;
    const request = api.POST("/v1/interactions/{requestId}/resolve", { params: { path: { requestId } }, body });
    await unwrap(request).catch(adoptReturnedCard);
  },
};

function adoptReturnedCard(error: unknown): never {
  if (error instanceof Refusal && error.failure.interaction) updateCard(error.failure.interaction);
  throw error;
}

function newest(card: Card): Card {
  const held = byId.peek().get(card.requestId);
  return held && held.revision >= card.revision ? held : card;
}
