export type Tone = "neutral" | "success" | "warning" | "danger";

export function Chip({ tone = "neutral", children }: { tone?: Tone; children: string }) {
  return <span class={`chip ${tone}`}>{children}</span>;
}
