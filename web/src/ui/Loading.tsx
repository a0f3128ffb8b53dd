import { t } from "../i18n";

export function Loading() {
  return (
    <p class="loading status-line" role="status">
      <span class="spinner" />
      {t("common.loading")}
    </p>
  );
}
