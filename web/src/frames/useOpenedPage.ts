import { computed } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../api/client";
import { describeError, Refusal } from "../api/errors";
import type { components } from "../api/schema.gen";
import { coalesce } from "../state/coalesce";
import { connection } from "../state/live";
import { rightsChanges } from "../state/panels";
import type { Loaded } from "../state/plugins";

export type OpenedPage = components["schemas"]["OpenedPage"];
export type WantedPage = components["schemas"]["PageRequest"];

/** A capability lasts ten minutes, so several renewals in a row may fail or be late. */
const renewalIntervalMs = 2 * 60_000;

export const openPage = (id: string, body: WantedPage) =>
  unwrap(api.POST("/v1/plugins/{id}/pages", { params: { path: { id } }, body }));

/** The page's address, kept valid while the component is mounted, or null until the host has answered. */
export function useOpenedPage(id: string, wanted: WantedPage): Loaded<OpenedPage> | null {
  const [opened, setOpened] = useState<Loaded<OpenedPage> | null>(null);

  useEffect(() => {
    const open = coalesce(async () => {
      try {
        setOpened({ data: await openPage(id, wanted) });
      } catch (error) {
        // An open page outlasts a host that is briefly away.
        setOpened((shown) => (shown?.data && !(error instanceof Refusal) ? shown : { error: describeError(error) }));
      }
    });
    const timer = setInterval(open, renewalIntervalMs);
    // This runs at once, and again when a restarted host, which has forgotten the capability, is back.
    const stopFollowing = computed(() => [connection.value, rightsChanges.value]).subscribe(() => open());
    document.addEventListener("visibilitychange", open);
    return () => {
      clearInterval(timer);
      stopFollowing();
      document.removeEventListener("visibilitychange", open);
    };
  }, [id, JSON.stringify(wanted)]);

  return opened;
}
