import { t } from "../i18n";
import { signInLink } from "../state/auth";
import { providerAnswer, signInOptions } from "../state/provider";
import { Brand } from "../ui/Brand";
import { Copyable } from "../ui/Copyable";
import { ErrorText } from "../ui/ErrorText";
import { ExternalLink } from "../ui/ExternalLink";
import { Failed } from "../ui/Failed";
import { Loading } from "../ui/Loading";
import { TeamSignIn } from "./TeamSignIn";

export function SignedOut() {
  const options = signInOptions.state.value;
  const answer = providerAnswer.value;
  if (!options || signInLink.value === "checking" || (answer && !answer.error)) return <Loading />;
  const provider = options.data?.provider;
  return (
    <main class="signed-out">
      <Brand />
      {options.data ? (
        provider ? (
          <TeamSignIn provider={provider} />
        ) : (
          <TerminalSignIn />
        )
      ) : (
        <Failed error={options.error} onRetry={signInOptions.refresh} />
      )}
      {signInLink.value === "refused" && (
        <ErrorText>{t(provider ? "team.signIn.linkRefused" : "signIn.refused")}</ErrorText>
      )}
      {signInLink.value === "unreachable" && <ErrorText>{t("common.unreachable")}</ErrorText>}
      <ExternalLink href="/docs">{t("shell.apiReference")}</ExternalLink>
    </main>
  );
}

function TerminalSignIn() {
  return (
    <>
      <h1>{t("signIn.title")}</h1>
      <p class="muted">{t("signIn.how")}</p>
      <Copyable text="plughost open" />
      <p class="hint">{t("signIn.onPhone")}</p>
    </>
  );
}
