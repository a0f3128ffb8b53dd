import { isNumber, parse, stringify } from "lossless-json";
import type { Tool } from "../../../api/types";
import { t } from "../../../i18n";

export interface Field {
  name: string;
  kind: "string" | "text" | "integer" | "number" | "boolean" | "json";
  required: boolean;
  description?: string;
  choices?: string[];
  placeholder?: string;
}

/** What the user typed, by field name. */
export type Entries = ReadonlyMap<string, string>;

const longText = 1000;

const jsonShapes = new Map<unknown, string>([
  ["array", '["…", "…"]'],
  ["object", '{"…": "…"}'],
]);

/** A tool's form fields, or null if its schema is more than a flat list of properties can say. */
export function fieldsOf({ parameters = {} }: Tool): Field[] | null {
  if (["anyOf", "oneOf", "allOf", "$ref"].some((keyword) => keyword in parameters)) return null;
  const required = Array.isArray(parameters.required) ? parameters.required : [];
  return Object.entries(asObject(parameters.properties)).map(([name, value]) => {
    const schema = asObject(value);
    const kind = kindOf(schema);
    const choices = Array.isArray(schema.enum) && kind === "string" ? schema.enum.map(String) : undefined;
    const showsDefault = typeof schema.default === "string" || Number.isSafeInteger(schema.default);
    return {
      name,
      kind,
      required: required.includes(name),
      description: typeof schema.description === "string" ? schema.description : undefined,
      choices: kind === "boolean" ? ["true", "false"] : choices,
      placeholder: showsDefault ? String(schema.default) : jsonShapes.get(schema.type),
    };
  });
}

export function problemWith({ kind, required }: Field, entry = ""): string | undefined {
  if (entry === "") return required ? t("try.missing") : undefined;
  if (kind === "integer" && !/^-?(0|[1-9]\d*)$/.test(entry.trim())) return t("try.notInteger");
  if (kind === "number" && !isNumber(entry.trim())) return t("try.notNumber");
  if (kind === "json" && parseExactly(entry) === undefined) return t("try.notJson");
  return undefined;
}

export function problemWithJson(text: string): string | undefined {
  return text.trim().startsWith("{") && parseExactly(text) !== undefined ? undefined : t("try.notObject");
}

/** The form as a JSON object. Empty fields are left out, and numbers keep every digit. */
export function toJson(fields: Field[], entries: Entries): string {
  const members = fields.flatMap(({ name, kind }) => {
    const entry = entries.get(name);
    if (!entry) return [];
    const value = kind === "string" || kind === "text" ? entry : parseExactly(entry);
    return [[name, value === undefined ? entry : value]];
  });
  return stringify(Object.fromEntries(members), null, 2) ?? "{}";
}

function kindOf({ type, enum: choices, maxLength }: Record<string, unknown>): Field["kind"] {
  if (Array.isArray(choices) && choices.every((choice) => typeof choice === "string")) return "string";
  if (type === "string") return Number(maxLength) > longText ? "text" : "string";
  return type === "integer" || type === "number" || type === "boolean" ? type : "json";
}

function parseExactly(text: string): unknown {
  try {
    return parse(text);
  } catch {
    return undefined;
  }
}

// A schema is the plugin's own text, and nothing has checked its shape.
function asObject(value: unknown): Record<string, unknown> {
  return typeof value === "object" && value !== null ? { ...value } : {};
}
