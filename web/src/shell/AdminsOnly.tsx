import { t } from "../i18n";
import { RouteLink } from "./RouteLink";

/** What an address shows that was meant for someone else. */
export function AdminsOnly() {
  return (
    <div class="empty">
      <h1>{t("team.adminsOnly")}</h1>
      <RouteLink class="button secondary" to={{ page: "plugins" }}>
        {t("plugin.backToList")}
      </RouteLink>
    </div>
  );
}
