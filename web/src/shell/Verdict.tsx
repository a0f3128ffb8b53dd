import { t } from "../i18n";
import { Brand } from "../ui/Brand";

/** A whole page that says what came of following a link. */
export function Verdict({ title, detail }: { title: string; detail: string }) {
  return (
    <main class="signed-out">
      <Brand />
      <h1>{title}</h1>
      <p class="muted">{detail}</p>
      <p>
        <a href="/">{t("othersLink.home")}</a>
      </p>
    </main>
  );
}
