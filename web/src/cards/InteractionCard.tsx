import { t } from "../i18n";
import { CardShell } from "./CardShell";
import type { CardProps } from "./commands";
import { SetupCard } from "./SetupCard";

export function InteractionCard({ card, commands }: CardProps) {
  if (card.kind === "plugin_setup") return <SetupCard card={card} commands={commands} />;
  return <CardShell ghost={card.ghost} title={card.ghost.name} status={t("card.unknownKind")} />;
}
