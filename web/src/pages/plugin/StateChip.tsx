import type { PluginSummary } from "../../api/types";
import { t } from "../../i18n";
import { isAdmin } from "../../state/host";
import { servicesOf } from "../../state/services";
import { Chip } from "../../ui/Chip";

/**
 * What is most worth knowing about a plugin: its state and then, or with `all` beside it, its services and its
 * standing in the market. One that is ready, idle and current has no chip.
 */
export function StateChip({ plugin, all }: { plugin: PluginSummary; all?: boolean }) {
  const { enabled, state, needsSetup, yanked, updateAvailable } = plugin;
  const broken = state === "crashed" || state === "fused" || state === "load_error";
  const services = servicesOf(plugin.id);
  const running = services.filter((service) => service.state === "running").length;
  const failed = services.some((service) => service.state === "failed");
  const servicesText = t("state.services", { running, total: services.length });
  const fine = enabled && !broken && !needsSetup;
  const chips = [
    !enabled && <Chip>{t("state.disabled")}</Chip>,
    enabled && broken && <Chip tone="danger">{t(`state.${state}`)}</Chip>,
    enabled && !broken && needsSetup && <Chip tone="warning">{t("state.needsSetup")}</Chip>,
    failed && <Chip tone="danger">{servicesText}</Chip>,
    yanked && <Chip tone="warning">{t("state.yanked")}</Chip>,
    updateAvailable && isAdmin.value && <Chip>{t("state.update")}</Chip>,
    !failed && running > 0 && <Chip tone="success">{servicesText}</Chip>,
    fine && state !== "off" && running === 0 && <Chip tone="success">{t(`state.${state}`)}</Chip>,
  ].filter(Boolean);
  return <>{all ? chips : chips[0]}</>;
}
