import { useId } from "preact/hooks";
import { t } from "../../../i18n";
import { ErrorText } from "../../../ui/ErrorText";
import { ignoreComposingEnter } from "../../../ui/ime";
import type { Field } from "./arguments";

interface Props {
  field: Field;
  value: string;
  problem?: string;
  onChange(value: string): void;
}

export function ArgumentField({ field, value, problem, onChange }: Props) {
  const id = useId();
  const multiline = field.kind === "json" || field.kind === "text";
  const control = {
    id,
    value,
    "aria-required": field.required,
    "aria-invalid": problem !== undefined,
    "aria-describedby": `${id}-hint`,
    onInput: (event: { currentTarget: { value: string } }) => onChange(event.currentTarget.value),
  };
  return (
    <div class={multiline ? "field wide" : "field"}>
      <div class="labelled">
        <label for={id}>{field.name}</label>
        {field.required && <span class="hint">{t("try.required")}</span>}
      </div>
      {field.choices && (
        <select {...control}>
          <option value="">{field.placeholder ? t("try.default", { value: field.placeholder }) : "—"}</option>
          {field.choices.map((choice) => (
            <option key={choice} value={choice}>
              {choice}
            </option>
          ))}
        </select>
      )}
      {!field.choices && multiline && (
        <textarea
          {...control}
          class={field.kind === "json" ? "mono" : undefined}
          placeholder={field.placeholder ?? (field.kind === "json" ? "JSON" : undefined)}
          spellcheck={field.kind === "text"}
        />
      )}
      {!field.choices && !multiline && (
        <input {...control} autocomplete="off" placeholder={field.placeholder} onKeyDown={ignoreComposingEnter} />
      )}
      <div id={`${id}-hint`}>
        {problem ? <ErrorText>{problem}</ErrorText> : <p class="hint">{field.description}</p>}
      </div>
    </div>
  );
}
