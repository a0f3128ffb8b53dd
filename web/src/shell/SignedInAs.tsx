import { CircleUserRound } from "lucide-preact";
import { t } from "../i18n";
import { host } from "../state/host";

export function SignedInAs() {
  if (!host.value?.team) return null;
  const { id, email, name, admin } = host.value.user;
  const who = email || name || (id === "local" ? t("team.localUser") : id);
  return (
    <p class="signed-in-as" title={who}>
      <CircleUserRound />
      <span>
        <span class="visually-hidden">{t("team.signedInAs")} </span>
        <strong>{who}</strong> <span class="hint">{t(admin ? "members.admin" : "members.member")}</span>
      </span>
    </p>
  );
}
