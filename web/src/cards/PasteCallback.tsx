import { t } from "../i18n";
import { LineForm } from "../ui/LineForm";

/** The way to finish a sign-in when the browser cannot reach the redirect URI. The address holds a code, so it is hidden. */
export function PasteCallback({ onSubmit }: { onSubmit(url: string): Promise<unknown> }) {
  return (
    <details>
      <summary>{t("card.callback.question")}</summary>
      <LineForm label={t("card.callback.label")} action={t("card.callback.finish")} secret onSubmit={onSubmit} />
    </details>
  );
}
