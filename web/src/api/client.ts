import createClient from "openapi-fetch";
import { Refusal } from "./errors";
import type { paths } from "./schema.gen";
import { forgetToken, token } from "./token";
import type { Failure } from "./types";

const scheme = "Bearer ";

export const api = createClient<paths>();

api.use({
  onRequest({ request, schemaPath }) {
    const current = token.peek();
    if (current && schemaPath !== "/v1/sign-in") request.headers.set("Authorization", scheme + current);
  },
  onResponse({ request, response }) {
    const sent = request.headers.get("Authorization");
    if (response.status === 401 && sent) forgetToken(sent.slice(scheme.length));
  },
});

/** Resolves to a request's data. It throws a Refusal if the host said no. */
export async function unwrap<T>(request: Promise<{ data?: T; error?: Failure; response: Response }>): Promise<T> {
  const { data, error, response } = await request;
  if (data !== undefined) return data;
  throw error?.errorCode ? new Refusal(error) : new Error(`unexpected answer: HTTP ${response.status}`);
}
