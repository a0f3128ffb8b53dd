import { t } from "../i18n";
import { isPlainClick } from "../ui/links";
import type { CardProps } from "./commands";

export function SettingsLink({ card: { settingsUrl }, commands }: CardProps) {
  if (!settingsUrl) return null;
  const follow = (event: MouseEvent) => isPlainClick(event) && commands.visit(settingsUrl) && event.preventDefault();
  return (
    <a class="card-link" href={settingsUrl} target="_blank" rel="noopener" onClick={follow}>
      {t("card.settingsPage")}
    </a>
  );
}
