import type { ComponentChildren } from "preact";
import { Button } from "./Button";
import { ErrorText } from "./ErrorText";
import { useTask } from "./useTask";

interface Props {
  action: string;
  children: ComponentChildren;
  onRemove(): Promise<unknown>;
}

/** A list's row that goes without a question, since it is as easily added again. */
export function RemovableRow({ action, children, onRemove }: Props) {
  const task = useTask();
  return (
    <li class="panel-row removable">
      <div>
        {children}
        <ErrorText>{task.error}</ErrorText>
      </div>
      <Button variant="quiet" busy={task.busy} onClick={() => task.run(onRemove)}>
        {action}
      </Button>
    </li>
  );
}
