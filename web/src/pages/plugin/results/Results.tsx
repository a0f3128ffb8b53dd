import { X } from "lucide-preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { api, unwrap } from "../../../api/client";
import type { PluginDetail, ResultCard } from "../../../api/types";
import { t } from "../../../i18n";
import { dropNotices, type PluginNotice, pluginNotices } from "../../../state/pluginNotices";
import { resultCards } from "../../../state/pluginUi";
import { Button } from "../../../ui/Button";
import { ErrorText } from "../../../ui/ErrorText";
import { LineForm } from "../../../ui/LineForm";
import { OfferedLink } from "../../../ui/OfferedLink";
import { PluginMade } from "../../../ui/PluginMade";
import { Section } from "../../../ui/Section";
import { useTask } from "../../../ui/useTask";
import { ResultFrame } from "./ResultFrame";

/** Each card is a document of its own, so older ones are drawn only when asked for. */
const cardsAtOnce = 5;

/** What a plugin shows of its calls, newest first. It stays on the plugin's page, away from where the host asks. */
export function Results({ plugin }: { plugin: PluginDetail }) {
  const [limit, setLimit] = useState(cardsAtOnce);
  const cards = [...resultCards.value.values()].filter(({ pluginId }) => pluginId === plugin.id).reverse();
  const announces = ({ kind, pluginId }: PluginNotice) => kind === "result" && pluginId === plugin.id;
  const start = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => {
    if (pluginNotices.peek().some(announces)) start.current?.scrollIntoView();
  }, []);
  useLayoutEffect(() => dropNotices(announces), [cards[0]?.callId]);
  if (cards.length === 0) return null;
  return (
    <div ref={start} class="results">
      <Section title={t("pluginUi.results")}>
        {cards.slice(0, limit).map((card) => (
          <Result key={card.callId} card={card} name={plugin.name} />
        ))}
        {cards.length > limit && <Button onClick={() => setLimit(limit + cardsAtOnce)}>{t("pluginUi.older")}</Button>}
      </Section>
    </div>
  );
}

function Result({ card, name }: { card: ResultCard; name: string }) {
  const [asked, setAsked] = useState<DOMStringMap>();
  const followUp = useRef<HTMLDivElement>(null);
  const task = useTask();
  const params = { path: { id: card.callId } };
  const caption = t("pluginUi.resultCaption", { name });
  const done = () => setAsked(undefined);
  const send = (actionId: string, prompt?: string) =>
    unwrap(api.POST("/v1/ui/cards/{id}/actions", { params, body: { actionId, prompt } })).then(done);
  const close = () => task.run(() => unwrap(api.DELETE("/v1/ui/cards/{id}", { params })));
  useEffect(() => followUp.current?.querySelector<HTMLElement>("input, a")?.focus(), [asked]);

  function press(control: DOMStringMap) {
    const { ghostAction, ghostPrompt } = control;
    if (ghostAction && ghostPrompt === undefined) task.run(() => send(ghostAction));
    else setAsked(control);
  }

  const action = asked?.ghostAction;
  return (
    <PluginMade
      caption={caption}
      controls={
        <>
          {card.state === "working" && <span class="spinner" role="img" aria-label={t("viewer.underWay")} />}
          <Button variant="quiet" label={t("common.close")} onClick={close}>
            <X />
          </Button>
        </>
      }
    >
      <ResultFrame card={card} title={caption} onPress={press} />
      {(asked || task.error) && (
        <div ref={followUp} class="follow-up">
          <div>
            <ErrorText>{task.error}</ErrorText>
            {action && (
              <LineForm
                key={action}
                label={t("pluginUi.promptLabel", { name })}
                placeholder={asked.ghostPrompt}
                action={t("pluginUi.send")}
                onSubmit={(prompt) => send(action, prompt)}
              />
            )}
            {asked && !action && <OfferedLink url={asked.ghostLink ?? ""} onOpen={done} />}
          </div>
          {asked && (
            <Button variant="quiet" onClick={done}>
              {t("common.cancel")}
            </Button>
          )}
        </div>
      )}
    </PluginMade>
  );
}
