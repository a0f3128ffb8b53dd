import { type ReadonlySignal, signal } from "@preact/signals";
import { describeError } from "../api/errors";
import { coalesce } from "./coalesce";
import type { Loaded } from "./plugins";

/** Something of the host's that is loaded while a component shows it, and again on `refresh`. */
export function resource<T>(load: () => Promise<T>): { state: ReadonlySignal<Loaded<T> | null>; refresh(): void } {
  let shown = false;
  const state = signal<Loaded<T> | null>(null, {
    watched() {
      shown = true;
      refresh();
    },
    unwatched() {
      shown = false;
    },
  });
  const refresh = coalesce(async () => {
    if (!shown) return;
    try {
      state.value = { data: await load() };
    } catch (error) {
      // What is already shown stays: reconnecting loads it again.
      if (!state.peek()?.data) state.value = { error: describeError(error) };
    }
  });
  return { state, refresh };
}
