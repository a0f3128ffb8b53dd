import { signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import type { Host } from "../api/types";

export const host = signal<Host | null>(null);

export async function loadHost() {
  host.value = await unwrap(api.GET("/v1/host")).catch(() => host.peek());
}
