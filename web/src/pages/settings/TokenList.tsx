import { formatDate, formatList, t } from "../../i18n";
import { revokeToken, signOut } from "../../state/auth";
import { host, isTeam } from "../../state/host";
import { pluginName } from "../../state/plugins";
import type { TokenInfo } from "../../state/settings";
import { Chip } from "../../ui/Chip";
import { Confirm } from "../../ui/Confirm";

export const ceilingFlags = ["planOnly", "fullAccess", "asksItself"] as const;

/** Newest first. */
export function TokenList({ label, tokens }: { label: string; tokens: TokenInfo[] }) {
  return (
    <ul class="panel" aria-label={label}>
      {tokens.toReversed().map((token) => (
        <TokenRow key={token.id} token={token} />
      ))}
    </ul>
  );
}

function TokenRow({ token }: { token: TokenInfo }) {
  const { id, name, role, createdAt, expiresAt, commandLine } = token;
  const own = id === host.value?.token.id;
  return (
    <li class="panel-row removable">
      <div>
        <p class="labelled">
          <strong>{name}</strong>
          <Chip tone={role === "owner" ? "warning" : "neutral"}>{t(`tokens.roles.${role}`)}</Chip>
          {own && <Chip tone="success">{t("tokens.thisBrowser")}</Chip>}
        </p>
        <p class="hint">
          {[
            ...describeCeiling(token),
            t("tokens.since", { date: formatDate(createdAt) }),
            expiresAt && t("team.expires", { date: formatDate(expiresAt) }),
          ]
            .filter(Boolean)
            .join(" · ")}
        </p>
        {commandLine && <p class="hint">{t("tokens.commandLine")}</p>}
      </div>
      {!commandLine && (
        <Confirm
          action={t("tokens.revoke")}
          question={t("tokens.revokeQuestion", { name })}
          consequence={t(own && isTeam.value ? "team.signOutConsequence" : `tokens.consequence.${own ? "own" : role}`)}
          onConfirm={own ? signOut : () => revokeToken(id)}
        />
      )}
    </li>
  );
}

function describeCeiling({ role, ceiling }: TokenInfo): string[] {
  if (role !== "agent") return [];
  return [
    ceiling.plugins ? formatList(ceiling.plugins.map((id) => pluginName(id))) : t("tokens.allPlugins"),
    ...ceilingFlags.filter((flag) => ceiling[flag]).map((flag) => t(`tokens.limits.${flag}`)),
  ];
}
