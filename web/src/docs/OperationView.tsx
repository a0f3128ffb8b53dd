import { Chip } from "../ui/Chip";
import { type Body, type Document, nameOf, type Operation } from "./document";
import { Prose } from "./Prose";
import { Example, Members, Property, TypeName } from "./SchemaView";

type Schemas = Document["components"]["schemas"];

export function OperationView({ operation, schemas }: { operation: Operation; schemas: Schemas }) {
  const { id, method, path, roles, parameters, request, responses } = operation;
  return (
    <article id={id} class="panel">
      <div class="panel-row stacked">
        <div class="action-row">
          <h3>
            <a href={`#${id}`}>{operation.summary}</a>
          </h3>
          <div class="actions">
            {(roles.length > 0 ? roles : ["no token"]).map((role) => (
              <Chip key={role}>{role}</Chip>
            ))}
          </div>
        </div>
        <code class="endpoint">
          <span class={`method ${method}`}>{method.toUpperCase()}</span> {path}
        </code>
        <Prose text={operation.description} />
      </div>
      {parameters.length > 0 && (
        <div class="panel-row stacked">
          <h4>Parameters</h4>
          <ul class="properties">
            {parameters.map(({ name, in: place, required, description, schema }) => (
              <Property
                key={name}
                name={name}
                note={required ? `${place}, required` : place}
                schema={{ description, ...schema }}
              />
            ))}
          </ul>
        </div>
      )}
      {request && (
        <div class="panel-row stacked">
          <h4>Request</h4>
          <Prose text={request.description} />
          <Content body={request} schemas={schemas} open />
        </div>
      )}
      <div class="panel-row stacked">
        <h4>Responses</h4>
        {responses.map(([status, body]) => (
          <div key={status} class="response">
            <code>{status === "default" ? "other" : status}</code>
            <div>
              <Prose text={body.description} />
              <Content body={body} schemas={schemas} />
            </div>
          </div>
        ))}
      </div>
    </article>
  );
}

function Content({ body, schemas, open }: { body: Body; schemas: Schemas; open?: boolean }) {
  return Object.entries(body.content ?? {}).map(([mediaType, { schema = {} }]) => {
    const spelledOut = (schema.$ref && schemas[nameOf(schema.$ref)]) || schema;
    if (!spelledOut.properties && !spelledOut.allOf && !spelledOut.oneOf) {
      return (
        <code key={mediaType} class="muted">
          {mediaType} {schema.type && <TypeName schema={schema} />}
        </code>
      );
    }
    return (
      <details key={mediaType} open={open}>
        <summary>
          <code>
            {mediaType} {schema.$ref && nameOf(schema.$ref)}
          </code>
        </summary>
        <div class="stacked">
          <Prose text={spelledOut.description} />
          <Members schema={spelledOut} />
          <Example schema={spelledOut} />
        </div>
      </details>
    );
  });
}
