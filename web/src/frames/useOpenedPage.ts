import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../api/client";
import { describeError, Refusal } from "../api/errors";
import type { components } from "../api/schema.gen";
import { coalesce } from "../state/coalesce";
import { connection } from "../state/live";
import type { Loaded } from "../state/plugins";

export type OpenedPage = components["schemas"]["OpenedPage"];
export type PageName = components["schemas"]["PageRequest"]["page"];

/** A capability lasts ten minutes, so several renewals in a row may fail or be late. */
const renewalIntervalMs = 2 * 60_000;

/** The page's address, kept valid while the component is mounted, or null until the host has answered. */
export function useOpenedPage(id: string, page: PageName): Loaded<OpenedPage> | null {
  const [opened, setOpened] = useState<Loaded<OpenedPage> | null>(null);

  useEffect(() => {
    const open = coalesce(async () => {
      try {
        const data = await unwrap(api.POST("/v1/plugins/{id}/pages", { params: { path: { id } }, body: { page } }));
        setOpened({ data });
      } catch (error) {
        // An open page outlasts a host that is briefly away.
        setOpened((shown) => (shown?.data && !(error instanceof Refusal) ? shown : { error: describeError(error) }));
      }
    });
    const timer = setInterval(open, renewalIntervalMs);
    // This runs at once, and again when a restarted host, which has forgotten the capability, is back.
    const stopFollowing = connection.subscribe(() => open());
    document.addEventListener("visibilitychange", open);
    return () => {
      clearInterval(timer);
      stopFollowing();
      document.removeEventListener("visibilitychange", open);
    };
  }, [id, page]);

  return opened;
}
