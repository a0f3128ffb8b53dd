import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { button, inspect, needsBrowser } from "./support/browser.js";
import { allowUseAndRevoke, signingClient } from "./support/signing-client.js";
import { startWorld } from "./support/world.js";

async function signInFromPage({ endpoint, grant }) {
  const read = async (url, options) => (await fetch(url, options)).json();
  const params = { protocolVersion: "2025-11-25", capabilities: {}, clientInfo: { name: "page", version: "1" } };
  const initialize = (headers) =>
    fetch(endpoint, {
      method: "POST",
      headers: { "Content-Type": "application/json", Accept: "application/json, text/event-stream", ...headers },
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "initialize", params }),
    });
  const challenge = (await initialize()).headers.get("WWW-Authenticate");
  const resource = await read(challenge.split('"')[1], { headers: { "MCP-Protocol-Version": params.protocolVersion } });
  const server = await read(`${resource.authorization_servers[0]}/.well-known/oauth-authorization-server`);
  const body = new URLSearchParams({ grant_type: "authorization_code", ...grant });
  const { access_token } = await read(server.token_endpoint, { method: "POST", body });
  const answer = await initialize({ Authorization: `Bearer ${access_token}` });
  return { status: answer.status, hasSession: answer.headers.has("Mcp-Session-Id") };
}

describe("an MCP client that is given only the URL", needsBrowser(), () => {
  it("gets a token when the owner allows it, and only then", async (t) => {
    const { host, outside, newPage, installFixture, installExample } = await startWorld(t);
    await Promise.all([installFixture("workshop"), installExample("hello")]);
    const endpoint = `${host.url}/mcp`;
    const page = await newPage();

    const name = "<b>Editor</b>";
    const registered = await signingClient(t, endpoint, { name });
    const served = await page.goto(registered.kept.authorizationUrl.href);
    assert.match(served.headers()["content-security-policy"], /frame-ancestors 'none'/);
    await page.getByText("plughost open").waitFor();
    await inspect(page, "consent-signed-out");
    const otherTab = await page.context().newPage();
    await otherTab.goto(await host.cli("open", "--print"));
    await page.getByText("No website backs that name").waitFor();
    await otherTab.close();
    assert.equal(await page.locator("blockquote").textContent(), name);

    await page.getByLabel("Only some plugins").check();
    await page.getByLabel("Workshop").check();
    await inspect(page, "consent-registered");
    // The second half of a double click, which began on a window above this one.
    const allowTakesClicks = await button(page, "Allow").evaluate(async (allow) => {
      dispatchEvent(new Event("focus"));
      await new Promise(requestAnimationFrame);
      return getComputedStyle(allow).pointerEvents !== "none";
    });
    assert.equal(allowTakesClicks, false);
    const consent = page.waitForRequest("**/v1/consents");
    await allowUseAndRevoke(page, registered, { pluginId: "workshop", tokenName: `${name} (127.0.0.1)` });
    assert.deepEqual((await consent).postDataJSON().ceiling, { plugins: ["workshop"] });

    const clientMetadataUrl = "https://editor.example.com/client.json";
    const redirects = [
      "http://127.0.0.1/callback",
      "https://editor.example.com/signed-in",
      "editor://signed-in",
      "https://elsewhere.example.com/signed-in",
    ];
    outside.on("GET editor.example.com/client.json", {
      json: { client_id: clientMetadataUrl, client_name: "Editor", redirect_uris: redirects },
    });
    const published = await signingClient(t, endpoint, { clientMetadataUrl });
    async function openWith(changes, shows) {
      const url = new URL(published.kept.authorizationUrl);
      for (const [key, value] of Object.entries(changes)) url.searchParams.set(key, value);
      await page.goto(url.href);
      await page.getByText(shows).waitFor();
    }
    await openWith({ redirect_uri: "https://evil.example.com/" }, "is not one of this client's");
    assert.deepEqual(await page.getByRole("button").allTextContents(), ["Try again"]);
    await inspect(page, "consent-unknown-redirect");
    await openWith({ redirect_uri: redirects[1], resource: `${endpoint}/plugins/workshop` }, "call only Workshop");
    assert.equal(await page.locator(".warning").count(), 0);
    await openWith({ redirect_uri: redirects[3] }, "not the website that publishes the name");
    await inspect(page, "consent-site");
    await openWith({ code_challenge_method: "plain" }, "S256");
    await page.getByText("The refusal goes to 127.0.0.1").waitFor();
    await inspect(page, "consent-fault");
    assert.equal((await published.answer(page, "Tell the client")).error, "invalid_request");
    await openWith({}, "published at editor.example.com");
    assert.equal((await published.answer(page, "Deny")).error, "access_denied");
    await openWith({ redirect_uri: redirects[2] }, "the app that opens links");
    await inspect(page, "consent-app");
    await openWith({}, "published at editor.example.com");
    await allowUseAndRevoke(page, published, { pluginId: "workshop", tokenName: "Editor (editor.example.com)" });

    // A client that is itself a page, as the Inspector is, makes every request from its own origin.
    const inPage = await signingClient(t, endpoint, { name: "Inspector" });
    await page.goto(inPage.kept.authorizationUrl.href);
    const { code } = await inPage.answer(page, "Allow");
    const grant = { code, client_id: inPage.kept.client.client_id, code_verifier: inPage.kept.verifier };
    assert.deepEqual(await page.evaluate(signInFromPage, { endpoint, grant }), { status: 200, hasSession: true });
    await page.goto(`${host.url}/settings/tokens`);
    await page.getByText("Inspector (127.0.0.1)", { exact: true }).waitFor();
    await inspect(page, "consent-tokens");
  });
});
