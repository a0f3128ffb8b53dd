import { useMemo, useState } from "preact/hooks";
import { t } from "../../../i18n";
import { Copyable } from "../../../ui/Copyable";
import { Literal } from "../../../ui/Literal";
import { indented, membersOf, parseExactly } from "../json";
import { blocksOf } from "./content";

/** The rest is in the whole result. */
const mostShown = 32;

/** The result in a call's answer: its text, images and structured content if it has any, and otherwise its JSON. */
export function ResultContent({ envelope }: { envelope: string }) {
  const { result } = useMemo(() => membersOf(parseExactly(envelope)), [envelope]);
  const blocks = useMemo(() => blocksOf(result), [result]);
  // The whole result repeats each image as megabytes of text, so it is drawn only on request.
  const [opened, setOpened] = useState(false);
  const whole = opened || blocks.length === 0;
  // The parser refuses some valid JSON, such as a repeated key.
  const json = useMemo(() => (whole && indented(result)) || envelope, [whole, envelope]);
  if (blocks.length === 0) return <Copyable text={json} />;
  const images = blocks.filter((block) => block.kind === "image");
  return (
    <>
      {blocks.slice(0, mostShown).map((block, index) =>
        block.kind === "image" ? (
          <div key={index} class="result-images">
            <img src={block.src} alt={t("try.image", { position: images.indexOf(block) + 1 })} />
          </div>
        ) : (
          <div key={index} class="field">
            {block.caption && <Literal>{block.caption}</Literal>}
            <Copyable text={block.text} />
          </div>
        ),
      )}
      {blocks.length > mostShown && <p class="hint">{t("common.more", { total: blocks.length - mostShown })}</p>}
      <details onToggle={(event) => setOpened(event.currentTarget.open)}>
        <summary>{t("try.whole")}</summary>
        {opened && <Copyable text={json} />}
      </details>
    </>
  );
}
