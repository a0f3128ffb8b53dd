import { useMemo } from "preact/hooks";
import { t } from "../../i18n";
import { LongText } from "../../ui/LongText";
import { indentJson } from "./indent";

export function Arguments({ json, cut }: { json: string; cut?: boolean }) {
  const { text, hasUnseen } = useMemo(() => indentJson(json), [json]);
  if (text === "{}") return <p class="hint">{t("question.noArguments")}</p>;
  return (
    <>
      {cut && <p class="callout warning">{t("question.argumentsCut")}</p>}
      {hasUnseen && <p class="callout warning">{t("question.unseen")}</p>}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <section class="arguments" aria-label={t("question.arguments")} tabIndex={0}>
        <code class="literal">
          <LongText text={text} />
        </code>
      </section>
    </>
  );
}
