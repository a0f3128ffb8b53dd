/** The parts of OpenAPI 3.0 that the reference shows. */
export interface Document {
  info: { title: string; description?: string };
  security?: Security;
  tags: { name: string; description?: string }[];
  paths: Record<string, PathItem>;
  components: {
    schemas: Record<string, Schema>;
    parameters?: Record<string, Parameter>;
    responses?: Record<string, Body>;
  };
}

export interface Schema {
  $ref?: string;
  type?: string;
  format?: string;
  description?: string;
  nullable?: boolean;
  enum?: unknown[];
  example?: unknown;
  required?: string[];
  properties?: Record<string, Schema>;
  items?: Schema;
  allOf?: Schema[];
  oneOf?: Schema[];
}

export interface Parameter {
  name: string;
  in: string;
  required?: boolean;
  description?: string;
  schema: Schema;
}

export interface Body {
  description?: string;
  content?: Record<string, { schema?: Schema }>;
}

/** An operation with its references followed, apart from those to schemas, which become links. */
export interface Operation {
  id: string;
  method: string;
  path: string;
  tag?: string;
  summary: string;
  description?: string;
  roles: string[];
  parameters: Parameter[];
  request?: Body;
  responses: [status: string, body: Body][];
}

type Security = Record<string, string[]>[];
type Referable<T> = T | { $ref: string };
type PathItem = { parameters?: Referable<Parameter>[] } & Partial<Record<(typeof methods)[number], Declared>>;

interface Declared {
  operationId: string;
  tags?: string[];
  summary: string;
  description?: string;
  security?: Security;
  parameters?: Referable<Parameter>[];
  requestBody?: Body;
  responses: Record<string, Referable<Body>>;
}

const methods = ["get", "post", "put", "patch", "delete"] as const;

export function nameOf(ref: string): string {
  return ref.slice(ref.lastIndexOf("/") + 1);
}

export function operationsOf({ paths, security = [], components }: Document): Operation[] {
  return Object.entries(paths).flatMap(([path, item]) =>
    methods.flatMap((method) => {
      const declared = item[method];
      if (!declared) return [];
      const parameters = [...(item.parameters ?? []), ...(declared.parameters ?? [])];
      return {
        id: declared.operationId,
        method,
        path,
        tag: declared.tags?.[0],
        summary: declared.summary,
        description: declared.description,
        roles: (declared.security ?? security).flatMap((entry) => Object.values(entry).flat()),
        parameters: parameters.map((parameter) => follow(parameter, components.parameters)),
        request: declared.requestBody,
        responses: Object.entries(declared.responses).map(([status, body]) => [
          status,
          follow(body, components.responses),
        ]),
      };
    }),
  );
}

function follow<T extends object>(value: Referable<T>, targets: Record<string, T> = {}): T {
  if (!("$ref" in value)) return value;
  const target = targets[nameOf(value.$ref)];
  if (!target) throw new Error(`${value.$ref} refers to nothing`);
  return target;
}
