import { api, unwrap } from "../api/client";
import { isAdmin } from "./host";
import { onHostEvent } from "./hostEvents";
import { resource } from "./resource";
import type { TokenInfo } from "./settings";

/** The bridge and `plughost connect` name a client's token so. */
export const bridgePrefix = "mcp:";

export const clients = resource(async () => (isAdmin.peek() ? (await unwrap(api.GET("/v1/clients"))).clients : []));

onHostEvent(({ type }) => type === "snapshot" && clients.refresh());

/** What to call the client that has this token. */
export function clientTitle(token: TokenInfo): string {
  return clients.state.value?.data?.find(({ name }) => token.name === bridgePrefix + name)?.title ?? token.name;
}
