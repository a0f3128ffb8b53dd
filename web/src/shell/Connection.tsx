import { t } from "../i18n";
import { connection } from "../state/live";

export function ConnectionState() {
  return (
    <span class={`connection ${connection.value}`} role="status">
      {t(`shell.${connection.value}`)}
    </span>
  );
}

export function OfflineBanner() {
  if (connection.value !== "reconnecting") return null;
  return (
    <p class="offline status-line" role="alert">
      <span class="spinner" />
      {t("shell.offline")}
    </p>
  );
}
