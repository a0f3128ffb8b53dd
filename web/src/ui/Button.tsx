import type { ComponentChildren } from "preact";

interface Props {
  children: ComponentChildren;
  variant?: "primary" | "secondary" | "quiet" | "danger";
  type?: "button" | "submit";
  /** Names a button that shows only an icon, or one of several with the same text. */
  label?: string;
  busy?: boolean;
  disabled?: boolean;
  onClick?(): void;
}

export function Button({ children, variant = "secondary", type = "button", label, busy, disabled, onClick }: Props) {
  const inert = busy || disabled;
  return (
    <button
      type={type}
      class={`button ${variant}`}
      aria-label={label}
      // The disabled attribute would drop the keyboard's focus.
      aria-disabled={inert}
      onClick={(event) => (inert ? event.preventDefault() : onClick?.())}
    >
      {busy && <span class="spinner" />}
      {children}
    </button>
  );
}
