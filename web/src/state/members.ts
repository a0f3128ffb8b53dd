import { computed } from "@preact/signals";
import { api, unwrap } from "../api/client";
import type { components } from "../api/schema.gen";
import { t } from "../i18n";
import { isAdmin, isTeam } from "./host";
import { resource } from "./resource";

export type Member = components["schemas"]["Member"];

export const members = resource(async () =>
  isAdmin.peek() && isTeam.peek() ? (await unwrap(api.GET("/v1/members"))).members : [],
);

const byId = computed(() => new Map(members.state.value?.data?.map((member) => [member.id, member])));

export function memberName(id: string): string {
  const member = byId.value.get(id);
  return member?.email || member?.name || (id === "local" ? t("team.localUser") : id);
}
