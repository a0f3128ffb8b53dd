import { ignoreComposingEnter } from "./ime";

interface Props {
  id: string;
  value: string;
  onChange(value: string): void;
  placeholder?: string;
  describedBy?: string;
  invalid?: boolean;
  readOnly?: boolean;
}

export function SecretInput({ id, value, onChange, placeholder, describedBy, invalid, readOnly }: Props) {
  return (
    <input
      id={id}
      type="password"
      autocomplete="off"
      spellcheck={false}
      value={value}
      placeholder={placeholder}
      readOnly={readOnly}
      aria-describedby={describedBy}
      aria-invalid={invalid}
      onInput={(event) => onChange(event.currentTarget.value)}
      onKeyDown={ignoreComposingEnter}
    />
  );
}
