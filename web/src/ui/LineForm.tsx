import { useState } from "preact/hooks";
import { Button } from "./Button";
import { ErrorText } from "./ErrorText";
import { TextField } from "./TextField";
import { useTask } from "./useTask";

interface Props {
  label: string;
  action: string;
  placeholder?: string;
  /** Hides the value, and drops it on submitting whatever the answer. */
  secret?: boolean;
  onSubmit(value: string): Promise<unknown>;
}

/** One field and its button. The field empties once the host has taken the value. */
export function LineForm({ label, action, placeholder, secret, onSubmit }: Props) {
  const [value, setValue] = useState("");
  const task = useTask();

  function submit(event: Event) {
    event.preventDefault();
    if (secret) setValue("");
    task.run(() => onSubmit(value.trim()).then(() => setValue("")));
  }

  return (
    <form class="field" onSubmit={submit}>
      <div class="input-row line-form">
        <TextField label={label} value={value} onChange={setValue} placeholder={placeholder} secret={secret} required />
        <Button type="submit" busy={task.busy}>
          {action}
        </Button>
      </div>
      <ErrorText>{task.error}</ErrorText>
    </form>
  );
}
