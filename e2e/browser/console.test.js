import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { assertAccessible, button, cardOn, confirm, needsBrowser, region, transfersDuring } from "./support/browser.js";
import { addNotesService } from "./support/notes.js";
import { answerConsent, openConsent } from "./support/provider.js";
import { openWorkshop } from "./support/workshop.js";
import { startWorld } from "./support/world.js";

async function resultOn(page) {
  return JSON.parse(await page.locator(".outcome .copyable code").textContent());
}

describe("the console", needsBrowser(), () => {
  it("loads less than 150 KB compressed, all of it from the host", async (t) => {
    const { host, newPage } = await startWorld(t);
    const page = await newPage();
    const link = await host.cli("open", "--print");
    const transfers = await transfersDuring(page, async () => {
      await page.goto(link);
      await page.getByRole("article", { name: "Hello" }).waitFor();
    });
    assert.deepEqual([...new Set(transfers.map(({ url }) => new URL(url).origin))], [host.url]);
    const total = transfers.reduce((sum, { bytes }) => sum + bytes, 0);
    t.diagnostic(`${total} bytes in ${transfers.length} requests`);
    assert.ok(total > 0 && total < 150_000, `${total} bytes`);
  });

  it("speaks the browser's language", async (t) => {
    const { openConsole, installExample } = await startWorld(t);
    await installExample("hello");
    const titles = { "zh-CN": "Hello 设置", "ja-JP": "Hello の設定", ko: "Hello 설정", de: "Hello setup" };
    for (const [locale, title] of Object.entries(titles)) {
      const page = await openConsole({ locale, path: "/setup/hello" });
      assert.equal(await cardOn(page).getByRole("heading").textContent(), title);
    }
  });

  it("shows a long result to its end, and a selection of it is the same text", async (t) => {
    const { page } = await openWorkshop(t, { path: "/plugins/workshop" });
    const args = { rows: Array(3000).fill("row"), line: "😀a".repeat(12_000), last: "the end" };
    await button(page, "Edit as JSON").click();
    await page.locator(".tool textarea").fill(JSON.stringify(args));
    await button(page, "Run").click();
    assert.deepEqual(await resultOn(page), args);

    const box = page.locator(".outcome .copyable");
    await box.scrollIntoViewIfNeeded();
    await button(box, "Copy").press("End");
    await page.waitForFunction(
      // biome-ignore lint/performance/useDomNodeTextContent: it is empty until the piece is laid out.
      (last) => last.innerText.includes("the end"),
      await box.locator("code > :last-child").elementHandle(),
    );

    // As over plain HTTP, where Copy can only select the text.
    await page.evaluate(() => delete Navigator.prototype.clipboard);
    await button(box, "Copy").click();
    await page.evaluate(() => new Promise(requestAnimationFrame));
    assert.equal(await page.evaluate(() => getSelection().toString()), JSON.stringify(args, null, 2));
  });

  it("withdraws a cancelled trial call, which then never runs", async (t) => {
    const { host, openConsole, installExample } = await startWorld(t);
    await installExample("hello");
    const page = await openConsole({ path: "/plugins/hello" });
    await button(page, "Run").click();
    await cardOn(page).waitFor();
    await button(page, "Cancel call").click();
    await page.locator(".outcome").getByText("will not run").waitFor();
    await cardOn(page).getByText("A call to greet").waitFor({ state: "detached" });

    await host.api("PUT", "/v1/plugins/hello/secrets/demo_key", { value: "anything" });
    await button(page, "Run").click();
    assert.equal((await resultOn(page)).runs, 1);
  });

  it("checks a form against the schema, and keeps every digit both ways", async (t) => {
    const { openConsole, installNotes } = await startWorld(t);
    await installNotes((manifest) => {
      const properties = {
        id: { type: "integer" },
        order: { enum: ["new", "old"] },
        pinned: { type: "boolean" },
        tags: { type: "array" },
        unused: { type: "string" },
      };
      manifest.tools[0].parameters = { type: "object", properties, required: ["id"] };
    });
    const page = await openConsole({ path: "/plugins/notes" });
    // A script has only floats, so the answer with the long number has to come from here.
    const sent = [];
    await page.route("**/v1/calls", (route) => {
      sent.push(route.request().postData().replace(/\s/g, ""));
      return route.fulfill({
        contentType: "application/json",
        body: `{"ok":true,"result":${sent.length}007199254740993001}`,
      });
    });

    await page.getByLabel("tags").fill("[oops");
    await button(page, "Run").click();
    await page.getByText("This is required.").waitFor();
    await page.getByText("Enter valid JSON.").waitFor();
    await page.getByLabel("id", { exact: true }).fill("9007199254740993");
    await page.getByLabel("order").selectOption("old");
    await page.getByLabel("pinned").selectOption("false");
    await page.getByLabel("tags").fill("[9007199254740995]");
    await button(page, "Run").click();
    await page.getByText("1007199254740993001").waitFor();

    await button(page, "Edit as JSON").click();
    assert.match(await page.getByLabel("Arguments").inputValue(), /"id": 9007199254740993/);
    await page.getByLabel("Arguments").fill('{"other": 9007199254740997}');
    await button(page, "Run").click();
    await page.getByText("2007199254740993001").waitFor();
    assert.deepEqual(
      sent.map((body) => body.match(/"args":(.*)}$/)[1]),
      ['{"id":9007199254740993,"order":"old","pinned":false,"tags":[9007199254740995]}', '{"other":9007199254740997}'],
    );
  });

  it("shows a tool's failure with its code", async (t) => {
    const { host, openConsole, installExample } = await startWorld(t);
    await installExample("github");
    await host.api("PUT", "/v1/plugins/github/secrets/github_token", { value: "token" });
    const page = await openConsole({ path: "/plugins/github" });
    await button(page, "Run").click();
    assert.match(await page.locator(".outcome [role=alert]").textContent(), /NOT_FOUND.*does not exist/);
  });

  it("disables, enables and, after asking, uninstalls", async (t) => {
    const { host, openConsole, installExample } = await startWorld(t);
    await installExample("hello");
    const page = await openConsole({ path: "/plugins/hello" });
    const list = page.getByRole("navigation");
    await list.locator('img[src^="blob:"]').waitFor();
    await page.getByRole("switch", { name: "Enabled", checked: true }).click();
    await list.getByText("Disabled").waitFor();
    await page.getByRole("switch", { name: "Enabled", checked: false }).press("Space");
    await list.getByText("Needs setup").waitFor();

    await button(page, "Uninstall").click();
    await page.keyboard.press("Escape");
    assert.equal((await host.api("GET", "/v1/plugins")).plugins.length, 1);
    await button(page, "Uninstall").click();
    await confirm(page, "Uninstall");
    await list.getByText("None installed yet").waitFor();
    assert.deepEqual((await host.api("GET", "/v1/plugins")).plugins, []);
  });

  it("saves, replaces and clears a secret", async (t) => {
    const { host, openConsole, installExample } = await startWorld(t);
    await installExample("hello");
    const page = await openConsole({ path: "/plugins/hello/credentials" });
    const credentials = region(page, "Credentials");
    for (const [action, tail] of [
      ["Add", "1111"],
      ["Replace", "2222"],
    ]) {
      await button(credentials, action).click();
      await credentials.getByLabel("Demo key", { exact: true }).fill(`a-long-enough-key-${tail}`);
      await button(credentials, "Save").click();
      await credentials.getByText(`Saved ···${tail}`).waitFor();
    }
    await button(credentials, "Clear").click();
    await confirm(page, "Clear");
    await credentials.getByText("Not set").waitFor();
    assert.equal((await host.api("GET", "/v1/plugins/hello")).needsSetup, true);
  });

  it("takes the owner's OAuth client, then connects, prefers and removes accounts", async (t) => {
    const { host, outside, openConsole, installNotes } = await startWorld(t);
    const provider = addNotesService(outside);
    await installNotes((manifest) => delete manifest.network.secrets[0].oauth.clientId);
    const page = await openConsole({ path: "/plugins/notes/credentials" });
    const account = (email) => page.getByRole("listitem").filter({ hasText: email });

    const redirectUri = await region(page, "Credentials").locator(".copyable code").textContent();
    await page.getByLabel("Client ID").fill("my-client");
    await button(page, "Use this client").click();
    const consent = await openConsent(button(page, "Connect"));
    const asked = new URL(consent.url()).searchParams;
    assert.deepEqual([asked.get("client_id"), asked.get("redirect_uri")], ["my-client", redirectUri]);
    await answerConsent(consent);

    provider.account = "grace@example.com";
    await answerConsent(await openConsent(button(page, "Add account")));
    await button(account("grace"), "Make default").click();
    await account("grace").getByText("Default", { exact: true }).waitFor();
    await assertAccessible(page);
    await page.getByRole("link", { name: "Overview" }).click();
    await button(page, "Run").click();
    assert.equal((await resultOn(page)).owner, "grace@example.com");
    await page.goBack();

    await button(account("ada"), "Remove").click();
    await confirm(page, "Remove");
    await account("ada").waitFor({ state: "detached" });
    assert.equal((await host.api("GET", "/v1/plugins/notes/oauth")).oauth[0].accounts.length, 1);
  });

  it("says at a setup link that a plugin is ready, or missing", async (t) => {
    const { host, openConsole, installExample } = await startWorld(t);
    await installExample("hello");
    await host.api("PUT", "/v1/plugins/hello/secrets/demo_key", { value: "anything" });
    const page = await openConsole({ path: "/setup/hello" });
    await page.getByText("already set up").waitFor();
    assert.equal(await cardOn(page).count(), 0);
    await page.goto(`${host.url}/setup/absent`);
    await page.getByRole("heading", { name: "This plugin cannot be shown" }).waitFor();
  });
});
