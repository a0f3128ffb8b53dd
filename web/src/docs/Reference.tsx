import { Brand } from "../ui/Brand";
import { type Document, operationsOf } from "./document";
import { OperationView } from "./OperationView";
import { Prose } from "./Prose";
import { Example, Members, TypeName } from "./SchemaView";

export function Reference({ document }: { document: Document }) {
  const { schemas } = document.components;
  const operations = operationsOf(document);
  const tags = document.tags.map((tag) => ({ ...tag, operations: operations.filter((op) => op.tag === tag.name) }));
  return (
    <div class="reference">
      <nav aria-label="Operations">
        <a href="/">
          <Brand />
        </a>
        {tags.map((tag) => (
          <div key={tag.name}>
            <a class="contents-tag" href={`#tag-${tag.name}`}>
              {tag.name}
            </a>
            {tag.operations.map(({ id, method, path }) => (
              <a key={id} class="contents-operation" href={`#${id}`} title={path}>
                <span class={`method ${method}`}>{method.toUpperCase()}</span> {path}
              </a>
            ))}
          </div>
        ))}
        <a class="contents-tag" href="#schemas">
          schemas
        </a>
      </nav>
      <main>
        <section>
          <h1>{document.info.title} API</h1>
          <Prose text={document.info.description} />
          <a href="/openapi.yaml">openapi.yaml</a>
        </section>
        {tags.map((tag) => (
          <section key={tag.name} id={`tag-${tag.name}`}>
            <h2>{tag.name}</h2>
            <Prose text={tag.description} />
            {tag.operations.map((operation) => (
              <OperationView key={operation.id} operation={operation} schemas={schemas} />
            ))}
          </section>
        ))}
        <section id="schemas">
          <h2>schemas</h2>
          {Object.entries(schemas).map(([name, schema]) => (
            <article key={name} id={`schema-${name}`} class="panel panel-row stacked">
              <div class="labelled">
                <h3>
                  <a href={`#schema-${name}`}>{name}</a>
                </h3>
                <code class="muted">
                  <TypeName schema={schema} />
                </code>
              </div>
              <Prose text={schema.description} />
              <Members schema={schema} />
              <Example schema={schema} />
            </article>
          ))}
        </section>
      </main>
    </div>
  );
}
