import type { PluginSummary } from "../../api/types";
import { t } from "../../i18n";
import { Chip } from "../../ui/Chip";

/** The one thing most worth knowing about a plugin. One that is ready and idle has no chip. */
export function StateChip({ plugin: { enabled, state, needsSetup } }: { plugin: PluginSummary }) {
  if (!enabled) return <Chip>{t("state.disabled")}</Chip>;
  if (state === "crashed" || state === "fused" || state === "load_error") {
    return <Chip tone="danger">{t(`state.${state}`)}</Chip>;
  }
  if (needsSetup) return <Chip tone="warning">{t("state.needsSetup")}</Chip>;
  return state === "off" ? null : <Chip tone="success">{t(`state.${state}`)}</Chip>;
}
