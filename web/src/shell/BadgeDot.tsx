import { t } from "../i18n";
import { badges } from "../state/pluginUi";

export function BadgeDot({ pluginId }: { pluginId: string }) {
  const badge = badges.value.get(pluginId);
  if (!badge) return null;
  const label = badge.summary ? `${t("pluginUi.unread")}: ${badge.summary}` : t("pluginUi.unread");
  return <span class="badge" role="img" aria-label={label} title={label} />;
}
