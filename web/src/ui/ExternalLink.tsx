import { ArrowUpRight } from "lucide-preact";

export function ExternalLink({ href, children }: { href: string; children: string }) {
  return (
    <a class="external-link" href={href} target="_blank" rel="noopener noreferrer">
      {children}
      <ArrowUpRight />
    </a>
  );
}
