import { useId, useRef } from "preact/hooks";
import { t } from "../i18n";
import { Button } from "./Button";
import { ErrorText } from "./ErrorText";
import { useTask } from "./useTask";

interface Props {
  action: string;
  question: string;
  consequence: string;
  onConfirm(): Promise<unknown>;
}

/** A button for something that cannot be undone: it asks first. */
export function Confirm({ action, question, consequence, onConfirm }: Props) {
  const dialog = useRef<HTMLDialogElement>(null);
  const titleId = useId();
  const task = useTask();
  const close = () => dialog.current?.close();
  return (
    <>
      <Button variant="quiet" onClick={() => dialog.current?.showModal()}>
        {action}
      </Button>
      <dialog ref={dialog} class="dialog" aria-labelledby={titleId}>
        <h2 id={titleId}>{question}</h2>
        <p class="muted">{consequence}</p>
        <ErrorText>{task.error}</ErrorText>
        <div class="actions">
          <Button onClick={close}>{t("common.cancel")}</Button>
          <Button variant="danger" busy={task.busy} onClick={() => task.run(() => onConfirm().then(close))}>
            {action}
          </Button>
        </div>
      </dialog>
    </>
  );
}
