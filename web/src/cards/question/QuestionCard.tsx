import { useEffect, useState } from "preact/hooks";
import type { Choice, Question } from "../../api/types";
import { t } from "../../i18n";
import { Button } from "../../ui/Button";
import { ErrorText } from "../../ui/ErrorText";
import { Literal } from "../../ui/Literal";
import { Quote } from "../../ui/Quote";
import { useTask } from "../../ui/useTask";
import { CardShell } from "../CardShell";
import { CardStatus } from "../CardStatus";
import { type CardProps, describeCommandError } from "../commands";
import { cardTitle } from "../wording";
import { Arguments } from "./Arguments";
import { FolderPicker } from "./FolderPicker";

const fileTopics = ["read", "write", "delete"];

export function QuestionCard({ card, commands, question }: CardProps & { question: Question }) {
  const answering = useTask(describeCommandError);
  const [folder, setFolder] = useState("");
  const { topic, choices, text } = question;
  const { name } = card.ghost;
  const subjects = topic === "tool" && card.tool ? [card.tool] : (question.subjects ?? []);
  const [narrowest] = choices;
  useEffect(() => answering.setError(undefined), [folder]);

  function answer(choice: Choice) {
    const picks = topic === "pick" && choice !== "deny";
    if (picks && !folder.trim()) return answering.setError(t("question.needsFolder"));
    answering.run(() => commands.run(card, choice, picks ? folder : undefined));
  }

  return (
    <CardShell
      ghost={card.ghost}
      title={cardTitle(card)}
      status={answering.error && !card.terminal ? <ErrorText>{answering.error}</ErrorText> : <CardStatus card={card} />}
      actions={
        <div class="choices">
          {choices.toReversed().map((choice) => (
            <Button
              key={choice}
              variant={choice !== narrowest ? "secondary" : question.danger ? "danger" : "primary"}
              disabled={card.terminal || answering.busy}
              onClick={() => answer(choice)}
            >
              {choiceLabel(question, choice)}
            </Button>
          ))}
        </div>
      }
    >
      <p class={topic === "confirm" ? "hint" : undefined}>{t(`question.topic.${topic}`, { name })}</p>
      {subjects.length > 0 && (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a long path makes the card scroll, which the keyboard must be able to do.
        <ul class="subjects" tabIndex={0}>
          {subjects.map((subject) => (
            <li key={subject}>
              <Literal>{subject}</Literal>
            </li>
          ))}
        </ul>
      )}
      {fileTopics.includes(topic) && choices.includes("session") && (
        <p class="hint">{t("question.sessionCoversFolder")}</p>
      )}
      {card.notice && <ErrorText>{t("question.withheld")}</ErrorText>}
      {question.arguments && <Arguments json={question.arguments} cut={question.argumentsCut} />}
      {text && <Quote by={t("card.pluginSays", { name })}>{text}</Quote>}
      {topic === "pick" && <FolderPicker commands={commands} path={folder} onChange={setFolder} />}
    </CardShell>
  );
}

function choiceLabel({ topic, confirmText, cancelText }: Question, choice: Choice): string {
  const refuses = choice === "deny";
  if (topic === "confirm") return refuses ? cancelText || t("common.cancel") : confirmText || t("question.confirm");
  if (topic === "pick") return t(refuses ? "common.cancel" : "question.choose");
  return t(`question.choice.${choice}`);
}
