import { ArrowUpRight } from "lucide-preact";

export function ExternalLink({ href, children, onClick }: { href: string; children: string; onClick?(): void }) {
  return (
    <a class="external-link" href={href} target="_blank" rel="noopener noreferrer" onClick={onClick}>
      {children}
      <ArrowUpRight />
    </a>
  );
}
