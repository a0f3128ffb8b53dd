import { signal } from "@preact/signals";
import { describeError } from "../api/errors";

/** The latest message that belongs to no form. It stays until it is closed or replaced, or the user moves on. */
export const notice = signal<{ tone: "success" | "danger"; text: string } | null>(null);

export function reportError(error: unknown) {
  notice.value = { tone: "danger", text: describeError(error) };
}
