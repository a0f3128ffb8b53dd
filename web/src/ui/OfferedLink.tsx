import { t } from "../i18n";
import { ErrorText } from "./ErrorText";
import { ExternalLink } from "./ExternalLink";
import { mailUrl, webUrl } from "./links";

/** An address that a plugin chose, shown for what it is, for the user to open or not. */
export function OfferedLink({ url, onOpen }: { url: string; onOpen(): void }) {
  const target = webUrl(url) ?? mailUrl(url);
  if (!target) return <ErrorText>{t("pluginUi.badLink")}</ErrorText>;
  return (
    <div class="offered-link">
      <code title={target.href}>{target.href}</code>
      <ExternalLink href={target.href} onClick={onOpen}>
        {target.protocol === "mailto:" ? t("pluginUi.mail") : t("pluginUi.open", { host: target.host })}
      </ExternalLink>
    </div>
  );
}
