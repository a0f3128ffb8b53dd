import { useState } from "preact/hooks";
import type { PluginDetail } from "../../../api/types";
import { t } from "../../../i18n";
import { runs, runTool } from "../../../state/runs";
import { Section } from "../../../ui/Section";
import { RunOutcome } from "./RunOutcome";
import { ToolForm } from "./ToolForm";

export function TryTool({ plugin }: { plugin: PluginDetail }) {
  const run = runs.value.get(plugin.id);
  const [chosen, setChosen] = useState(run?.tool);
  const tool = plugin.tools.find(({ name }) => name === chosen) ?? plugin.tools[0];
  if (!tool) return null;
  const running = run?.status === "running";
  const setupNote = plugin.needsSetup && !running ? t("try.needsSetup") : undefined;
  return (
    <Section title={t("try.title")}>
      <div class="panel">
        <div class="panel-row stacked">
          <select
            class="tool-picker mono"
            aria-label={t("try.tool")}
            value={tool.name}
            onInput={(event) => setChosen(event.currentTarget.value)}
          >
            {plugin.tools.map(({ name }) => (
              <option key={name} value={name}>
                {name}
              </option>
            ))}
          </select>
          <p class="muted">{tool.description}</p>
          <ToolForm
            key={`${plugin.digest}/${tool.name}`}
            tool={tool}
            disabled={!plugin.enabled || running}
            note={plugin.enabled ? setupNote : t("try.disabled")}
            onRun={(args) => runTool(plugin.id, tool.name, args)}
          />
        </div>
        {run && (
          <div class="panel-row stacked outcome">
            <RunOutcome run={run} />
          </div>
        )}
      </div>
    </Section>
  );
}
