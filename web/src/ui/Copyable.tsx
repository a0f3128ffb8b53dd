import { Check, Copy } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "./Button";

const confirmationMs = 1500;

export function Copyable({ text }: { text: string }) {
  const code = useRef<HTMLElement>(null);
  const [copied, setCopied] = useState(false);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setCopied(true);
      setTimeout(() => setCopied(false), confirmationMs);
    } catch {
      // Plain HTTP on another machine has no clipboard API; a selection leaves one keystroke to do.
      if (code.current) getSelection()?.selectAllChildren(code.current);
    }
  }

  return (
    <div class="copyable">
      <code ref={code}>{text}</code>
      <Button variant="quiet" label={t(copied ? "common.copied" : "common.copy")} onClick={copy}>
        {copied ? <Check /> : <Copy />}
      </Button>
    </div>
  );
}
