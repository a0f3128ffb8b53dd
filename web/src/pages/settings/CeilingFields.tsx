import { useState } from "preact/hooks";
import { t } from "../../i18n";
import { pluginName, plugins } from "../../state/plugins";
import type { TokenInfo } from "../../state/settings";
import { TextField } from "../../ui/TextField";
import "./settings.css";

export type Ceiling = TokenInfo["ceiling"];
type Flag = Exclude<keyof Ceiling, "plugins">;

/** Past this many, a plugin is quicker to search for than to scroll to. */
const mostPluginsShown = 30;

interface Props {
  ceiling: Ceiling;
  onChange(ceiling: Ceiling): void;
  flags: readonly Flag[];
  /** Set where the token is for one plugin already. */
  onePlugin?: boolean;
}

/** The limits of a new agent token. */
export function CeilingFields({ ceiling, onChange, flags, onePlugin }: Props) {
  return (
    <fieldset class="token-choices">
      <legend>{t("tokens.ceiling")}</legend>
      {!onePlugin && (
        <Limit
          name="somePlugins"
          on={ceiling.plugins !== undefined}
          onChange={(on) => onChange({ ...ceiling, plugins: on ? [] : undefined })}
        />
      )}
      {ceiling.plugins && (
        <PluginChoice chosen={ceiling.plugins} onChange={(ids) => onChange({ ...ceiling, plugins: ids })} />
      )}
      {flags.map((flag) => (
        <Limit key={flag} name={flag} on={ceiling[flag]} onChange={(on) => onChange({ ...ceiling, [flag]: on })} />
      ))}
    </fieldset>
  );
}

interface LimitProps {
  name: Flag | "somePlugins";
  on?: boolean;
  onChange(on: boolean): void;
}

function Limit({ name, on = false, onChange }: LimitProps) {
  return (
    <label class="choice">
      <input type="checkbox" checked={on} onChange={() => onChange(!on)} />
      <span>
        {t(`tokens.limits.${name}`)} <span class="hint">{t(`tokens.limitHints.${name}`)}</span>
      </span>
    </label>
  );
}

function PluginChoice({ chosen, onChange }: { chosen: string[]; onChange(ids: string[]): void }) {
  const [search, setSearch] = useState("");
  const all = plugins.value?.data ?? [];
  const found = all.filter(({ id, name }) => `${id} ${name}`.toLowerCase().includes(search.trim().toLowerCase()));
  const first = found.slice(0, mostPluginsShown);
  // What is chosen stays in view, whatever the search.
  const shown = all.filter((plugin) => chosen.includes(plugin.id) || first.includes(plugin));
  const toggle = (id: string) =>
    onChange(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
  return (
    <div class="plugin-choice stacked">
      {all.length > mostPluginsShown && (
        <TextField label={t("tokens.findPlugin")} value={search} onChange={setSearch} />
      )}
      <div class="field-grid">
        {shown.map(({ id }) => (
          <label key={id} class="choice">
            <input type="checkbox" checked={chosen.includes(id)} onChange={() => toggle(id)} />
            {pluginName(id)}
          </label>
        ))}
      </div>
      {found.length === 0 && <p class="hint">{t("tokens.noMatch")}</p>}
      {found.length > first.length && <p class="hint">{t("common.more", { total: found.length - first.length })}</p>}
    </div>
  );
}
