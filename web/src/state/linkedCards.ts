import { api, unwrap } from "../api/client";
import { t } from "../i18n";
import { frontCardId } from "./interactions";
import { notice } from "./notice";
import type { LinkedCard } from "./route";

/** Brings the plugin's card to the front, opening one if no call has, or says that none is needed. */
export async function openCard(id: string, wanted: LinkedCard) {
  const params = { path: { id } };
  const { interaction } = await (wanted.kind === "setup"
    ? unwrap(api.POST("/v1/plugins/{id}/setup", { params }))
    : unwrap(api.POST("/v1/plugins/{id}/approval", { params, body: { tool: wanted.tool, session: wanted.session } })));
  if (interaction) frontCardId.value = interaction.requestId;
  else notice.value = { tone: "success", text: t(`plugin.noCardNeeded.${wanted.kind}`) };
}
