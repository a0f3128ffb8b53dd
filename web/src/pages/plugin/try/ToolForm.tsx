import { Play } from "lucide-preact";
import { useState } from "preact/hooks";
import type { Tool } from "../../../api/types";
import { t } from "../../../i18n";
import { Button } from "../../../ui/Button";
import { ArgumentField } from "./ArgumentField";
import { type Entries, fieldsOf, problemWith, problemWithJson, toJson } from "./arguments";

interface Props {
  tool: Tool;
  disabled: boolean;
  note?: string;
  onRun(args: string): void;
}

export function ToolForm({ tool, disabled, note, onRun }: Props) {
  const fields = fieldsOf(tool);
  const [raw, setRaw] = useState(fields === null);
  const [entries, setEntries] = useState<Entries>(new Map());
  const [editedJson, setEditedJson] = useState<string | null>(null);
  const [checked, setChecked] = useState(false);
  const formJson = toJson(fields ?? [], entries);
  const json = editedJson ?? formJson;

  function enter(name: string, value: string) {
    setEntries(new Map(entries).set(name, value));
    setEditedJson(null);
  }

  function submit(event: Event) {
    event.preventDefault();
    const invalid = raw ? problemWithJson(json) : fields?.some((field) => problemWith(field, entries.get(field.name)));
    setChecked(Boolean(invalid));
    if (!invalid && !disabled) onRun(raw ? json : formJson);
  }

  return (
    <form class="fields" onSubmit={submit}>
      {raw && (
        <ArgumentField
          field={{ name: t("try.arguments"), kind: "json", required: false }}
          value={json}
          problem={checked ? problemWithJson(json) : undefined}
          onChange={setEditedJson}
        />
      )}
      {!raw && fields && fields.length > 0 && (
        <div class="argument-grid">
          {fields.map((field) => (
            <ArgumentField
              key={field.name}
              field={field}
              value={entries.get(field.name) ?? ""}
              problem={checked ? problemWith(field, entries.get(field.name)) : undefined}
              onChange={(value) => enter(field.name, value)}
            />
          ))}
        </div>
      )}
      <div class="run-row">
        <Button type="submit" variant="primary" disabled={disabled}>
          <Play />
          {t("try.run")}
        </Button>
        <p class="hint">{note}</p>
        {fields && (
          <Button variant="quiet" onClick={() => setRaw(!raw)}>
            {t(raw ? "try.useForm" : "try.useJson")}
          </Button>
        )}
      </div>
    </form>
  );
}
