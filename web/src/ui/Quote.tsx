import type { ComponentChildren } from "preact";

/** Words that are not the host's, under the name of whoever wrote them. */
export function Quote({ by, children }: { by: string; children: ComponentChildren }) {
  return (
    <figure class="quote">
      <figcaption>{by}</figcaption>
      <blockquote>{children}</blockquote>
    </figure>
  );
}
