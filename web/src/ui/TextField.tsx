import { useId } from "preact/hooks";
import { ignoreComposingEnter } from "./ime";

interface Props {
  label: string;
  value: string;
  onChange(value: string): void;
  hint?: string;
  placeholder?: string;
  required?: boolean;
  secret?: boolean;
}

export function TextField({ label, value, onChange, hint, placeholder, required, secret }: Props) {
  const id = useId();
  const shared = {
    id,
    value,
    placeholder,
    required,
    autocomplete: "off",
    spellcheck: false,
    "aria-describedby": hint && `${id}-hint`,
    onInput: (event: { currentTarget: HTMLInputElement }) => onChange(event.currentTarget.value),
    onKeyDown: ignoreComposingEnter,
  };
  return (
    <div class="field">
      <label for={id}>{label}</label>
      {secret ? <input type="password" {...shared} /> : <input autocapitalize="off" {...shared} />}
      {hint && (
        <p id={`${id}-hint`} class="hint">
          {hint}
        </p>
      )}
    </div>
  );
}
