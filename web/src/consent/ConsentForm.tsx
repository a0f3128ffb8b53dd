import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../api/client";
import type { components } from "../api/schema.gen";
import { t } from "../i18n";
import { type Ceiling, CeilingFields } from "../pages/settings/CeilingFields";
import { host } from "../state/host";
import { pluginName } from "../state/plugins";
import { Button } from "../ui/Button";
import { ErrorText } from "../ui/ErrorText";
import { Literal } from "../ui/Literal";
import { Quote } from "../ui/Quote";
import { useClickGuard } from "../ui/useClickGuard";
import { useTask } from "../ui/useTask";

export type ConsentReview = components["schemas"]["ConsentReview"];

export function ConsentForm({ request, review }: { request: string; review: ConsentReview }) {
  const [ceiling, setCeiling] = useState<Ceiling>({});
  const [answered, setAnswered] = useState(false);
  const allowing = useTask();
  // A page can open a window above this one and close it between the two clicks of a double click.
  const guard = useClickGuard(String(useFocusCount()));

  function leave(address: string) {
    // An app's scheme leaves this page open.
    setAnswered(true);
    location.replace(address);
  }

  function allow() {
    if (ceiling.plugins?.length === 0) return allowing.setError(t("tokens.needsPlugin"));
    allowing.run(async () =>
      leave((await unwrap(api.POST("/v1/consents", { body: { request, ceiling } }))).redirectUrl),
    );
  }

  if (answered) return <p role="status">{t("authorize.answered")}</p>;
  return (
    <>
      <h1>{t(review.fault ? "authorize.unusable" : "authorize.title")}</h1>
      {review.fault ? <ErrorText>{review.fault}</ErrorText> : <p class="muted">{t("authorize.lead")}</p>}
      <Facts review={review} />
      <div class="stacked" {...guard}>
        {!review.fault && (
          <CeilingFields ceiling={ceiling} onChange={setCeiling} flags={["planOnly"]} onePlugin={!!review.pluginId} />
        )}
        <ErrorText>{allowing.error}</ErrorText>
        <div class="actions">
          <Button disabled={allowing.busy} onClick={() => leave(review.refusalUrl)}>
            {t(review.fault ? "authorize.goBack" : "authorize.deny")}
          </Button>
          {!review.fault && (
            <Button variant="primary" busy={allowing.busy} onClick={allow}>
              {t("authorize.allow")}
            </Button>
          )}
        </div>
      </div>
    </>
  );
}

function Facts({ review }: { review: ConsentReview }) {
  const { clientName, clientHost, receiver, place, redirectUri, pluginId, fault } = review;
  const who = host.value?.user.email ?? host.value?.user.name;
  return (
    <div class="panel">
      <div class="panel-row stacked">
        <Quote by={t("authorize.callsItself")}>{clientName}</Quote>
        {clientHost ? (
          <p>
            {t("authorize.publishedAt")} <Literal>{clientHost}</Literal>
          </p>
        ) : (
          <p class="warning">{t("authorize.unbacked")}</p>
        )}
      </div>
      <div class="panel-row stacked">
        <p>
          {t(`authorize.goesTo.${fault ? "refusal" : receiver}`)} <Literal>{place}</Literal>
        </p>
        <p class="hint">
          <Literal>{redirectUri}</Literal>
        </p>
        {receiver === "site" && clientHost && clientHost !== place && <p class="warning">{t("authorize.otherSite")}</p>}
        {receiver !== "site" && <p class="warning">{t("authorize.anyProgram")}</p>}
      </div>
      {!fault && (
        <div class="panel-row stacked">
          <p>{who ? t("authorize.asMember", { who }) : t("authorize.asOwner")}</p>
          <p>{pluginId ? t("authorize.mayUseOne", { name: pluginName(pluginId) }) : t("authorize.mayUse")}</p>
          <p class="hint">{t("authorize.mayNot")}</p>
        </div>
      )}
    </div>
  );
}

function useFocusCount(): number {
  const [count, setCount] = useState(0);
  useEffect(() => {
    const raise = () => setCount((before) => before + 1);
    addEventListener("focus", raise);
    return () => removeEventListener("focus", raise);
  }, []);
  return count;
}
