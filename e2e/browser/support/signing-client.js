import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { button, confirm } from "./browser.js";

/** The official MCP client with no token. It knows the endpoint, and with `clientMetadataUrl` it does not register. */
export async function signingClient(t, endpoint, { name, clientMetadataUrl }) {
  const listener = createServer((_, response) => response.end("Back at the client."));
  await once(listener.listen(0, "127.0.0.1"), "listening");
  t.after(() => listener.close().closeAllConnections());

  const redirectUrl = `http://127.0.0.1:${listener.address().port}/callback`;
  const kept = {};
  const keep = (key) => (value) => {
    kept[key] = value;
  };
  const authProvider = {
    redirectUrl,
    clientMetadataUrl,
    clientMetadata: { client_name: name, redirect_uris: [redirectUrl] },
    state: () => "the state",
    clientInformation: () => kept.client,
    saveClientInformation: keep("client"),
    tokens: () => kept.tokens,
    saveTokens: keep("tokens"),
    codeVerifier: () => kept.verifier,
    saveCodeVerifier: keep("verifier"),
    redirectToAuthorization: keep("authorizationUrl"),
    invalidateCredentials: () => delete kept.tokens,
  };
  const newTransport = () => new StreamableHTTPClientTransport(new URL(endpoint), { authProvider });
  const newClient = () => new Client({ name: "plughost-tests", version: "1" });

  const refused = newTransport();
  await assert.rejects(newClient().connect(refused), UnauthorizedError);
  return {
    kept,
    /** Presses a button of the consent page, and resolves to what the client's redirect URI received. */
    async answer(page, action) {
      await button(page, action).click();
      await page.waitForURL((url) => url.href.startsWith(redirectUrl));
      const answer = Object.fromEntries(new URL(page.url()).searchParams);
      assert.deepEqual([answer.state, answer.iss], ["the state", new URL(endpoint).origin]);
      return answer;
    },
    async connect(code) {
      await refused.finishAuth(code);
      const client = newClient();
      await client.connect(newTransport());
      t.after(() => client.close());
      return client;
    },
  };
}

/** From the consent page on: the client is allowed, calls a plugin's echo, refreshes, and is revoked in the console. */
export async function allowUseAndRevoke(page, signing, { pluginId, tokenName }) {
  const { kept } = signing;
  const { code, iss } = await signing.answer(page, "Allow");
  const client = await signing.connect(code);
  async function echo(say) {
    const call = { name: "ghost_call", arguments: { ghost_id: pluginId, tool: "echo", args: { say } } };
    const answer = JSON.parse((await client.callTool(call)).content[0].text);
    assert.ok(answer.ok && JSON.stringify(answer.result).includes(say), JSON.stringify(answer));
  }
  await echo("signed in");

  // The client refreshes on a 401, once for each request that is under way.
  const before = { refresh: kept.tokens.refresh_token, session: client.transport.sessionId };
  kept.tokens.access_token += "-stale";
  await Promise.all(["one", "two", "three"].map(echo));
  assert.notEqual(kept.tokens.refresh_token, before.refresh);
  assert.equal(client.transport.sessionId, before.session);

  await page.goto(`${iss}/settings/tokens`);
  const row = page.getByRole("listitem").filter({ hasText: tokenName });
  await button(row, "Revoke").click();
  await confirm(page, "Revoke");
  await row.waitFor({ state: "detached" });
  await assert.rejects(echo("revoked"), UnauthorizedError);
  assert.equal(kept.tokens, undefined);
}
