import type { ComponentChildren } from "preact";

interface Props {
  title: string;
  note?: string;
  children: ComponentChildren;
}

export function Section({ title, note, children }: Props) {
  return (
    <section class="section" aria-label={title}>
      <h2>{title}</h2>
      {note && <p class="muted">{note}</p>}
      {children}
    </section>
  );
}
