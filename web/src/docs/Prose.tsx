/** The document's descriptions use two things of Markdown: paragraphs and code spans. */
export function Prose({ text = "" }: { text?: string }) {
  return text
    .split("\n\n")
    .filter(Boolean)
    .map((paragraph) => (
      <p key={paragraph} class="prose">
        {paragraph.split("`").map((part, index) => (index % 2 ? <code key={part}>{part}</code> : part))}
      </p>
    ));
}
