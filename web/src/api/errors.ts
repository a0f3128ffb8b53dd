import { t } from "../i18n";
import type { Failure } from "./types";

/** A request that the host answered with its error envelope. */
export class Refusal extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

/** Words for the user. Whatever is not the host's own answer means that it could not be reached. */
export function describeError(error: unknown): string {
  return error instanceof Refusal ? error.message : t("common.unreachable");
}
