import { t } from "../i18n";
import { CardShell } from "./CardShell";
import type { CardProps } from "./commands";
import { QuestionCard } from "./question/QuestionCard";
import { SetupCard } from "./SetupCard";
import { cardTitle, questionKind } from "./wording";

export function InteractionCard({ card, commands }: CardProps) {
  if (card.kind === "plugin_setup") return <SetupCard card={card} commands={commands} />;
  if (card.question && questionKind(card))
    return <QuestionCard card={card} commands={commands} question={card.question} />;
  return <CardShell ghost={card.ghost} title={cardTitle(card)} status={t("card.unknownKind")} />;
}
