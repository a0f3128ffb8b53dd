import { ChevronRight } from "lucide-preact";
import { useMemo, useState } from "preact/hooks";
import type { PluginDetail, Tool } from "../../../api/types";
import { t } from "../../../i18n";
import { isAdmin } from "../../../state/host";
import { runs, runTool } from "../../../state/runs";
import { Button } from "../../../ui/Button";
import { Literal } from "../../../ui/Literal";
import { Section } from "../../../ui/Section";
import { updatePolicy } from "../policy/update";
import { SwitchRow } from "../SwitchRow";
import { RunOutcome } from "./RunOutcome";
import { ToolForm } from "./ToolForm";
import "../plugin.css";
import "./tools.css";

/** As many as leave what follows the list within reach. More than these get a filter. */
const firstShown = 8;
const moreShown = 50;

/** A plugin's tools, each with its switch. One at a time opens into a form. */
export function TryTool({ plugin }: { plugin: PluginDetail }) {
  const { id, tools, toolsOff = [] } = plugin;
  const run = runs.value.get(id);
  const [opened, setOpened] = useState<string | null | undefined>(run?.tool);
  const [filter, setFilter] = useState("");
  const [limit, setLimit] = useState(firstShown);
  // The host lists those that are off apart. Each keeps the place that it first had here, so no row moves under the pointer.
  const places = useMemo(() => new Map<string, number>(), [id]);
  const placeOf = ({ name }: Tool) => places.get(name) ?? 0;
  for (const { name } of [...tools, ...toolsOff]) if (!places.has(name)) places.set(name, places.size);
  const all = [...tools, ...toolsOff].sort((a, b) => placeOf(a) - placeOf(b));
  if (all.length === 0) return null;

  const off = new Set(toolsOff);
  const openName = opened === undefined ? all[0]?.name : opened;
  const words = filter.toLowerCase().split(/\s+/);
  const found = all.filter(({ name, description }) => {
    const text = `${name} ${description}`.toLowerCase();
    return words.every((word) => text.includes(word));
  });
  const shown = found.filter(({ name }, index) => index < limit || name === openName || name === run?.tool);
  return (
    <Section title={t("access.tools")} note={isAdmin.value ? t("policy.toolsNote") : undefined}>
      {(all.length > firstShown || filter) && (
        <div class="tool-filter">
          <input
            type="search"
            aria-label={t("try.filter")}
            placeholder={t("try.filter")}
            value={filter}
            onInput={(event) => setFilter(event.currentTarget.value)}
          />
          <p class="hint" role="status">
            {t("try.found", { found: found.length, total: all.length })}
          </p>
        </div>
      )}
      {shown.length === 0 ? (
        <p class="panel panel-row muted">{t("try.noMatch")}</p>
      ) : (
        <ul class="panel">
          {shown.map((tool) => (
            <ToolRow
              key={tool.name}
              plugin={plugin}
              tool={tool}
              on={!off.has(tool)}
              open={tool.name === openName}
              onToggle={() => setOpened(tool.name === openName ? null : tool.name)}
            />
          ))}
        </ul>
      )}
      {found.length > shown.length && (
        <Button variant="quiet" onClick={() => setLimit(limit + moreShown)}>
          {t("common.more", { total: found.length - shown.length })}
        </Button>
      )}
    </Section>
  );
}

interface RowProps {
  plugin: PluginDetail;
  tool: Tool;
  on: boolean;
  open: boolean;
  onToggle(): void;
}

function ToolRow({ plugin, tool, on, open, onToggle }: RowProps) {
  const { name, description } = tool;
  const run = runs.value.get(plugin.id);
  const running = run?.status === "running";
  const obstacle = !plugin.enabled ? t("try.disabled") : !on ? t("try.switchedOff") : undefined;
  const head = (
    <button type="button" class="tool-head" aria-expanded={open} onClick={onToggle}>
      <ChevronRight />
      <Literal>{name}</Literal>
      {!open && <span class="hint">{description}</span>}
    </button>
  );
  return (
    <li class="panel-row slim tool">
      {isAdmin.value ? (
        <SwitchRow label={name} on={on} onSwitch={(wanted) => updatePolicy(plugin.id, { tools: { [name]: wanted } })}>
          {head}
        </SwitchRow>
      ) : (
        <div class="switch-row">
          <div>{head}</div>
        </div>
      )}
      {open && (
        <div class="stacked tool-body">
          <p class="muted tool-description">{description}</p>
          <ToolForm
            key={plugin.digest}
            tool={tool}
            disabled={obstacle !== undefined || running}
            note={obstacle ?? (plugin.needsSetup && !running ? t("try.needsSetup") : undefined)}
            onRun={(args) => runTool(plugin.id, name, args)}
          />
        </div>
      )}
      {run?.tool === name && (open || running) && (
        <div class="stacked tool-body outcome">
          <RunOutcome run={run} />
        </div>
      )}
    </li>
  );
}
