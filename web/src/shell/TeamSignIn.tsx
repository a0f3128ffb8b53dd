import { t } from "../i18n";
import { providerAnswer, signInThroughProvider } from "../state/provider";
import { Button } from "../ui/Button";
import { ErrorText } from "../ui/ErrorText";
import { useTask } from "../ui/useTask";

export function TeamSignIn({ provider }: { provider: string }) {
  const leaving = useTask();
  const refused = providerAnswer.value?.error;
  const leave = (chooseAccount: boolean) => leaving.run(() => signInThroughProvider(chooseAccount));
  return (
    <>
      <h1>{t("team.signIn.title")}</h1>
      <p class="muted">{t("team.signIn.how", { provider })}</p>
      <ErrorText>{leaving.error ?? refused}</ErrorText>
      <Button variant="primary" busy={leaving.busy} onClick={() => leave(false)}>
        {t("team.signIn.action")}
      </Button>
      <Button variant="quiet" onClick={() => leave(true)}>
        {t("team.signIn.otherAccount")}
      </Button>
    </>
  );
}
