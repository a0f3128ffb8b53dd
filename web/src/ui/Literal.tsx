import { revealed } from "./revealed";

/** A path, host or name that a decision rests on, shown character for character. */
export function Literal({ children }: { children: string }) {
  return <code class="literal">{revealed(children)}</code>;
}
