import { nameOf, type Schema } from "./document";
import { Prose } from "./Prose";

export function TypeName({ schema }: { schema: Schema }) {
  if (schema.$ref) return <a href={`#schema-${nameOf(schema.$ref)}`}>{nameOf(schema.$ref)}</a>;
  if (schema.items) {
    return (
      <>
        <TypeName schema={schema.items} />
        []
      </>
    );
  }
  const combined = (schema.oneOf && "one of") ?? (schema.allOf && "all of");
  const name = schema.enum?.map((value) => JSON.stringify(value)).join(" | ") ?? schema.type ?? combined ?? "any";
  return `${name}${schema.format ? ` (${schema.format})` : ""}${schema.nullable ? " | null" : ""}`;
}

interface PropertyProps {
  name: string;
  note?: string;
  schema: Schema;
}

export function Property({ name, note, schema }: PropertyProps) {
  return (
    <li class="property">
      <div class="labelled">
        <code class="property-name">{name}</code>
        <code class="muted">
          <TypeName schema={schema} />
        </code>
        {note && <span class="hint">{note}</span>}
      </div>
      <Prose text={schema.description} />
      <Members schema={schema} />
    </li>
  );
}

/** What a schema spells out in place. A named schema inside it stays a link, so that cycles end. */
export function Members({ schema }: { schema: Schema }) {
  if (schema.items) return <Members schema={schema.items} />;
  const parts = schema.oneOf ?? schema.allOf ?? [];
  const properties = Object.entries(schema.properties ?? {});
  if (parts.length + properties.length === 0) return null;
  return (
    <ul class="properties">
      {parts.map((part, index) => (
        <Property key={JSON.stringify(part)} name={`${index + 1}.`} schema={part} />
      ))}
      {properties.map(([name, property]) => (
        <Property key={name} name={name} schema={property} note={schema.required?.includes(name) ? "required" : ""} />
      ))}
    </ul>
  );
}

export function Example({ schema }: { schema: Schema }) {
  if (schema.example === undefined) return null;
  return (
    <div class="copyable">
      <code>{JSON.stringify(schema.example, null, 2)}</code>
    </div>
  );
}
