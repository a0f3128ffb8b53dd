import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../api/client";
import { describeError, Refusal } from "../api/errors";
import { t } from "../i18n";
import { Loading } from "../ui/Loading";
import { Verdict } from "./Verdict";

export const connectedPath = "/connected";

type Outcome = { kind: "done" | "others" } | { kind: "failed"; reason: string };

async function finish(): Promise<Outcome> {
  try {
    await unwrap(api.POST("/v1/oauth/callback", { body: { url: location.href } }));
    history.replaceState(null, "", connectedPath);
    return { kind: "done" };
  } catch (error) {
    // The provider's answer stays in the address, for whoever started the sign-in in a terminal to paste there.
    if (error instanceof Refusal && error.failure.errorCode === "SOMEONE_ELSES") return { kind: "others" };
    return { kind: "failed", reason: describeError(error) };
  }
}

/** Where a plugin's sign-in ends on a team's host: it counts only if this browser is its starter's. */
export function Connected() {
  const [outcome, setOutcome] = useState<Outcome>();
  useEffect(() => void finish().then(setOutcome), []);
  if (!outcome) return <Loading />;
  const detail = outcome.kind === "failed" ? outcome.reason : t(`connected.${outcome.kind}.detail`);
  return <Verdict title={t(`connected.${outcome.kind}.title`)} detail={detail} />;
}
