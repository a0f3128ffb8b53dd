import { api, unwrap } from "../api/client";
import { t } from "../i18n";
import { frontCardId } from "./interactions";
import { notice } from "./notice";

/** Brings the plugin's card to the front, opening one if no call has, or says that the plugin is ready. */
export async function openSetup(id: string) {
  const { interaction } = await unwrap(api.POST("/v1/plugins/{id}/setup", { params: { path: { id } } }));
  if (interaction) frontCardId.value = interaction.requestId;
  else notice.value = { tone: "success", text: t("plugin.alreadyReady") };
}
