import { Check, ChevronDown, CircleCheck } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { formatList, t } from "../../i18n";
import { clientTitle } from "../../state/clients";
import { isAdmin } from "../../state/host";
import { plugins } from "../../state/plugins";
import { Button } from "../../ui/Button";
import { Chip } from "../../ui/Chip";
import { ErrorText } from "../../ui/ErrorText";
import { PageHead } from "../../ui/PageHead";
import { ConnectClient } from "./ConnectClient";
import { Examples } from "./Examples";
import { connectedClients, progress } from "./progress";
import { TryCall } from "./TryCall";

export type StepName = "install" | "connect" | "call";

const stepNames = (): StepName[] => (isAdmin.value ? ["install", "connect", "call"] : ["connect", "call"]);

/** More names would not fit a step's one line. */
const mostNamed = 3;

export function Guide({ startAt, onLeave }: { startAt?: StepName; onLeave(): void }) {
  const known = progress.value;
  const next = stepNames().find((name) => !known?.done[name]);
  const [open, setOpen] = useState(startAt && stepNames().includes(startAt) ? startAt : next);
  const [installs, setInstalls] = useState(0);
  const before = useRef(next);
  // Finishing the open step opens the next. A call's result stays in view.
  useEffect(() => {
    if (next && open === before.current) setOpen(next);
    before.current = next;
  }, [next]);

  const step = (name: StepName, names: string[], body: ComponentChildren) =>
    stepNames().includes(name) && (
      <Step
        name={name}
        result={known?.done[name] ? t(`welcome.${name}.result`, { names: nameSome(names) }) : undefined}
        open={open === name}
        installs={installs}
        onToggle={() => setOpen(open === name ? undefined : name)}
      >
        {body}
      </Step>
    );

  return (
    <>
      <PageHead title={t(isAdmin.value ? "welcome.title" : "team.guideTitle")} lead={t("welcome.lead")} />
      <ErrorText>{known?.error}</ErrorText>
      <ol class="guide">
        {step(
          "install",
          plugins.value?.data?.map(({ name }) => name) ?? [],
          <Examples onInstalled={() => setInstalls(installs + 1)} />,
        )}
        {step("connect", connectedClients.value.map(clientTitle), <ConnectClient />)}
        {step("call", [], <TryCall />)}
      </ol>
      <div class="actions guide-end">
        <div role="status">
          {!next && (
            <p class="status-line success">
              <CircleCheck />
              {t("welcome.allDone")}
            </p>
          )}
        </div>
        <Button variant={next ? "quiet" : "primary"} onClick={onLeave}>
          {t(next ? "welcome.skip" : "welcome.finish")}
        </Button>
      </div>
    </>
  );
}

export function nameSome(names: string[]): string {
  const rest = names.length - mostNamed;
  return formatList(rest > 0 ? [...names.slice(0, mostNamed), t("common.more", { total: rest })] : names);
}

interface StepProps {
  name: StepName;
  /** What was achieved, once the step is done. */
  result?: string;
  open: boolean;
  /** How many examples were installed from this guide. */
  installs: number;
  onToggle(): void;
  children: ComponentChildren;
}

function Step({ name, result, open, installs, onToggle, children }: StepProps) {
  const toggle = useRef<HTMLButtonElement>(null);
  // A closed step keeps its content, which may hold a token that is shown only once.
  const wasOpen = useRef(open);
  wasOpen.current ||= open;
  useEffect(() => {
    // Opening this step may have hidden the control that had the focus, and an install removes its button.
    const focused = document.activeElement;
    if (open && (focused?.closest(".guide [hidden]") || (installs > 0 && focused === document.body)))
      toggle.current?.focus();
  }, [open, installs]);

  return (
    <li class={result ? "panel done" : "panel"}>
      <h2>
        <button ref={toggle} type="button" aria-expanded={open} onClick={onToggle}>
          <span class="mark" aria-hidden="true">
            {result ? <Check /> : stepNames().indexOf(name) + 1}
          </span>
          <span class="step-title">
            {t(`welcome.${name}.title`)} <span class="hint">{result ?? t(`welcome.${name}.text`)}</span>
          </span>
          {result && <Chip tone="success">{t("welcome.done")}</Chip>}
          <ChevronDown class="chevron" />
        </button>
      </h2>
      <div class="step-body" hidden={!open}>
        {wasOpen.current && children}
      </div>
    </li>
  );
}
