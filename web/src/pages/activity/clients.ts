import { computed } from "@preact/signals";
import { t } from "../../i18n";
import { clientTitle } from "../../state/clients";
import { host } from "../../state/host";
import { tokens } from "../../state/settings";

/** Enough of an id to tell a person's few tokens apart. */
const shortId = (id: string) => id.slice(-4);

/** The names of the tokens by id. Those that share one, as every browser does, get the end of their id too. */
export const tokenNames = computed(() => {
  const all = tokens.state.value?.data?.map((token) => ({ id: token.id, name: clientTitle(token) }));
  const holders = new Map<string, number>();
  for (const { name } of all ?? []) holders.set(name, (holders.get(name) ?? 0) + 1);
  return all && new Map(all.map(({ id, name }) => [id, holders.get(name) === 1 ? name : `${name} (${shortId(id)})`]));
});

export function tokenName(id: string): string {
  const names = tokenNames.value;
  return names ? (names.get(id) ?? t("activity.revokedToken", { id: shortId(id) })) : id;
}

export function actorName(actor: string): string {
  return actor === "host" || actor === "plugin" ? t(`activity.actors.${actor}`) : tokenName(actor);
}

/** An administrator reads other members' entries too, but not the names of their tokens. */
export const isOwn = ({ userId }: { userId: string }) => userId === host.value?.user.id;
