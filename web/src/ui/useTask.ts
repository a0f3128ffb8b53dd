import { useState } from "preact/hooks";
import { describeError } from "../api/errors";

/** Tracks what one control has asked of the host: whether it is under way, and why it failed. */
export function useTask(describe = describeError) {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();

  async function run(task: () => Promise<unknown>) {
    if (busy) return;
    setBusy(true);
    setError(undefined);
    try {
      await task();
    } catch (failure) {
      setError(describe(failure));
    } finally {
      setBusy(false);
    }
  }

  return { busy, error, setError, run };
}
