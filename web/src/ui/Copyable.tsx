import { Check, Copy } from "lucide-preact";
import { useRef } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "./Button";
import { LongText } from "./LongText";
import { useCopy } from "./useCopy";

export function Copyable({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const { copied, copy } = useCopy(code);

  return (
    <div class="copyable">
      <code ref={code}>
        <LongText text={text} />
      </code>
      <Button variant="quiet" label={t(copied ? "common.copied" : "common.copy")} onClick={() => copy(text)}>
        {copied ? <Check /> : <Copy />}
      </Button>
    </div>
  );
}
