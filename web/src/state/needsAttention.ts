import type { PluginSummary } from "../api/types";
import { isAdmin } from "./host";

/** Whether the owner has something to do about a plugin. One that is disabled asks for nothing. */
export function needsAttention({ enabled, state, needsSetup, updateAvailable, yanked }: PluginSummary): boolean {
  if (!isAdmin.value) return enabled && Boolean(needsSetup);
  return (
    enabled && Boolean(needsSetup || updateAvailable || yanked || ["crashed", "fused", "load_error"].includes(state))
  );
}
