import { api, unwrap } from "../../api/client";
import { formatDate, t } from "../../i18n";
import { host } from "../../state/host";
import { type Member, memberName } from "../../state/members";
import { Button } from "../../ui/Button";
import { Chip } from "../../ui/Chip";
import { Confirm } from "../../ui/Confirm";
import { ErrorText } from "../../ui/ErrorText";
import { revealed } from "../../ui/revealed";
import { useTask } from "../../ui/useTask";

export function MemberRow({ member, lastAdmin }: { member: Member; lastAdmin: boolean }) {
  const { id, email, admin, status, signedInAt } = member;
  const ranking = useTask();
  const params = { path: { id } };
  const name = memberName(id);
  const whom = <span class="visually-hidden">{name}</span>;
  const facts = [
    email ? member.name : t("members.noEmail"),
    signedInAt ? t("members.lastSignIn", { date: formatDate(signedInAt) }) : t("members.neverSignedIn"),
  ];
  return (
    <div class="member-row">
      <div>
        <p class="labelled">
          <strong>{revealed(name)}</strong>
          {admin && <Chip tone="warning">{t("members.admin")}</Chip>}
          {status === "invited" && <Chip>{t("members.statusInvited")}</Chip>}
          {id === host.value?.user.id && <Chip tone="success">{t("members.you")}</Chip>}
        </p>
        <p class="hint">{revealed(facts.filter(Boolean).join(" · "))}</p>
        <ErrorText>{ranking.error}</ErrorText>
      </div>
      {!lastAdmin && (
        <div class="actions">
          {id !== "local" && (
            <Button
              busy={ranking.busy}
              onClick={() =>
                ranking.run(() => unwrap(api.PATCH("/v1/members/{id}", { params, body: { admin: !admin } })))
              }
            >
              {t(admin ? "members.demote" : "members.promote")}
              {whom}
            </Button>
          )}
          <Confirm
            action={t("members.remove")}
            question={t("members.removeQuestion", { name })}
            consequence={t("members.removeConsequence")}
            onConfirm={() => unwrap(api.DELETE("/v1/members/{id}", { params }))}
            opener={(open) => (
              <Button variant="quiet" onClick={open}>
                {t("members.remove")}
                {whom}
              </Button>
            )}
          />
        </div>
      )}
    </div>
  );
}
