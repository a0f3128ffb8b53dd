import { api, unwrap } from "../../api/client";
import type { PluginDetail } from "../../api/types";
import { t } from "../../i18n";
import { isAdmin, isTeam } from "../../state/host";
import { openCard } from "../../state/linkedCards";
import { reloadPlugin } from "../../state/plugins";
import { navigate } from "../../state/route";
import { forgetRun } from "../../state/runs";
import { Button } from "../../ui/Button";
import { Confirm } from "../../ui/Confirm";
import { ErrorText } from "../../ui/ErrorText";
import { useTask } from "../../ui/useTask";
import { PluginIcon } from "./PluginIcon";
import { StateChip } from "./StateChip";
import { shownVersion } from "./versions/origin";

export function PluginHeader({ plugin }: { plugin: PluginDetail }) {
  const task = useTask();
  const options = { params: { path: { id: plugin.id } } };
  const enable = () => unwrap(api.POST("/v1/plugins/{id}/enable", options));
  const disable = () => unwrap(api.POST("/v1/plugins/{id}/disable", options));

  async function uninstall() {
    await unwrap(api.DELETE("/v1/plugins/{id}", options));
    forgetRun(plugin.id);
    navigate({ page: "plugins" }, "replaceState");
  }

  return (
    <div class="plugin-head">
      <div class="plugin-identity">
        <PluginIcon plugin={plugin} size="large" />
        <div class="plugin-title">
          <div>
            <h1>{plugin.name}</h1>
            <StateChip plugin={plugin} all />
          </div>
          <p class="hint">{[plugin.id, shownVersion(plugin), plugin.author].filter(Boolean).join(" · ")}</p>
        </div>
        <div class="actions">
          {plugin.enabled && plugin.needsSetup && (
            <Button onClick={() => task.run(() => openCard(plugin.id, { kind: "setup" }))}>{t("plugin.setUp")}</Button>
          )}
          {isAdmin.value && (
            <>
              {plugin.enabled && plugin.state === "fused" && (
                <Button onClick={() => task.run(enable)}>{t("plugin.reset")}</Button>
              )}
              {plugin.enabled && plugin.state === "load_error" && (
                <Button busy={task.busy} onClick={() => task.run(() => reloadPlugin(plugin.id))}>
                  {t("plugin.reload")}
                </Button>
              )}
              <Confirm
                action={t("plugin.uninstall")}
                question={t("plugin.uninstallQuestion", { name: plugin.name })}
                consequence={t(isTeam.value ? "team.uninstallConsequence" : "plugin.uninstallConsequence")}
                onConfirm={uninstall}
              />
              <button
                type="button"
                class="switch"
                role="switch"
                aria-checked={plugin.enabled}
                onClick={() => task.run(plugin.enabled ? disable : enable)}
              >
                {t("plugin.enabled")}
              </button>
            </>
          )}
        </div>
      </div>
      {plugin.description && <p class="muted">{plugin.description}</p>}
      <ErrorText>{task.error}</ErrorText>
      {plugin.yanked && (
        <p class="callout warning">
          {t("versions.yanked", { version: plugin.version })}
          {plugin.yankReason && `\n${t("versions.yankReason", { reason: plugin.yankReason })}`}
        </p>
      )}
      {plugin.error && <p class="callout danger">{plugin.error}</p>}
    </div>
  );
}
