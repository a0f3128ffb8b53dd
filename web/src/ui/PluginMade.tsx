import { Puzzle } from "lucide-preact";
import type { ComponentChildren } from "preact";

interface Props {
  caption: string;
  controls?: ComponentChildren;
  children: ComponentChildren;
}

/** What a plugin drew, inside a border and under a caption that it cannot draw over. */
export function PluginMade({ caption, controls, children }: Props) {
  return (
    <figure class="plugin-made">
      <figcaption class="status-line">
        <Puzzle />
        <span>{caption}</span>
        {controls}
      </figcaption>
      {children}
    </figure>
  );
}
