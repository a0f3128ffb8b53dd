import createClient from "openapi-fetch";
import type { paths } from "./schema.gen";
import { forgetToken, token } from "./token";

const scheme = "Bearer ";

export const api = createClient<paths>();

api.use({
  onRequest({ request, schemaPath }) {
    const current = token.peek();
    if (current && !/^\/v1\/sign-in(\/|$)/.test(schemaPath)) request.headers.set("Authorization", scheme + current);
  },
  onResponse({ request, response }) {
    const sent = request.headers.get("Authorization");
    if (response.status === 401 && sent) forgetToken(sent.slice(scheme.length));
  },
});

export { unwrap } from "./unwrap";
