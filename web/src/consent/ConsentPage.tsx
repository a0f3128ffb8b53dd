import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../api/client";
import { describeError } from "../api/errors";
import { token } from "../api/token";
import { t } from "../i18n";
import { SignedOut } from "../shell/SignedOut";
import { host, isOwner, loadHost } from "../state/host";
import type { Loaded } from "../state/plugins";
import { Brand } from "../ui/Brand";
import { Failed } from "../ui/Failed";
import { Loading } from "../ui/Loading";
import { ConsentForm, type ConsentReview } from "./ConsentForm";
import "../shell/shell.css";
import "./consent.css";

/** The authorization endpoint. Its query is the client's request, which the host reads only for a signed-in person. */
export function ConsentPage() {
  if (token.value && (!host.value || isOwner.value)) return <Asked key={token.value} />;
  return (
    <>
      <header class="consent-waiting callout">{t("authorize.signInFirst")}</header>
      <SignedOut />
    </>
  );
}

function Asked() {
  const request = location.search.slice(1);
  const [review, setReview] = useState<Loaded<ConsentReview>>();

  async function load() {
    setReview(undefined);
    try {
      const data = await unwrap(api.POST("/v1/consents/review", { body: { request } }));
      await loadHost();
      setReview(host.peek() ? { data } : { error: t("common.unreachable") });
    } catch (error) {
      setReview({ error: describeError(error) });
      await loadHost();
    }
  }
  useEffect(() => void load(), []);

  return (
    <main class="consent">
      <Brand />
      {!review && <Loading />}
      {review?.data && <ConsentForm request={request} review={review.data} />}
      {review?.error && (
        <>
          <h1>{t("authorize.unusable")}</h1>
          <Failed error={review.error} onRetry={load} />
        </>
      )}
    </main>
  );
}
