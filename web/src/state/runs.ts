import { signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import { describeError, Refusal } from "../api/errors";
import { mediaIn } from "../ui/useMedia";

export type Run = { tool: string } & (
  | { status: "running"; sessionId?: string; cancel(): void }
  | { status: "done"; envelope: string; images: string[] }
  | { status: "failed"; errorCode?: string; message: string }
  | { status: "cancelled" }
);

/** Each plugin's latest trial call. It lives here so that leaving the page does not withdraw it. */
export const runs = signal<ReadonlyMap<string, Run>>(new Map());

/** Calls a tool. `args` is a JSON object as text, so that no number passes through a float. */
export async function runTool(pluginId: string, tool: string, args: string) {
  const show = (run: Run) => {
    runs.value = new Map(runs.peek()).set(pluginId, run);
  };
  const abort = new AbortController();
  const running = { tool, status: "running", cancel: () => abort.abort() } as const;
  let sessionId: string | undefined;
  show(running);
  try {
    // A session of its own tells this call's card from any other.
    sessionId = (await unwrap(api.POST("/v1/sessions", { body: { surface: "interactive" } }))).id;
    show({ ...running, sessionId });
    const envelope = await unwrap(
      api.POST("/v1/calls", {
        body: { ghost_id: pluginId, tool, session_id: sessionId },
        bodySerializer: (body) => `${JSON.stringify(body).slice(0, -1)},"args":${args}}`,
        parseAs: "text",
        signal: abort.signal,
      }),
    );
    show({ tool, status: "done", envelope, images: imagesOf(envelope) });
  } catch (error) {
    const errorCode = error instanceof Refusal ? error.failure.errorCode : undefined;
    if (abort.signal.aborted || errorCode === "SETUP_CANCELLED") show({ tool, status: "cancelled" });
    else show({ tool, status: "failed", errorCode, message: describeError(error) });
  }
  // The host drops a token's oldest sessions itself, so a failure here loses nothing.
  if (sessionId) await api.DELETE("/v1/sessions/{id}", { params: { path: { id: sessionId } } }).catch(() => {});
}

export function forgetRun(pluginId: string) {
  runs.value = new Map([...runs.peek()].filter(([id]) => id !== pluginId));
}

function imagesOf(envelope: string): string[] {
  return mediaIn(JSON.stringify(JSON.parse(envelope).result?.xdt_image_urls ?? []));
}
