import { useMemo } from "preact/hooks";

/** A few screens of text, and then the rest of its last line, unless that is as long again. */
const piece = /.{1,8000}(?:[^\n]{0,8000}\n)?/gsu;

/** Of Chinese on a phone. */
const fewestColumns = 16;

/** The height assumed of a piece out of view. Were it too low, End would stop short of the end. */
const mostRows = (lines: string) => lines.split("\n").length + Math.ceil(lines.length / fewestColumns);

/** Preformatted text. All of it is on the page, but only the pieces in view are laid out: a megabyte takes seconds. */
export function LongText({ text }: { text: string }) {
  const drawn = useMemo(() => {
    const pieces = text.match(piece) ?? [];
    if (pieces.length < 2) return text;
    return pieces.map((lines, index) => (
      <span key={index} class="text-piece" style={{ containIntrinsicBlockSize: `auto ${mostRows(lines)}lh` }}>
        {lines}
      </span>
    ));
  }, [text]);
  return <>{drawn}</>;
}
