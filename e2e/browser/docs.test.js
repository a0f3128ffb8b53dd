import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { parse } from "yaml";
import { assertAccessible, assertFitsWidth, needsBrowser } from "./support/browser.js";
import { startWorld } from "./support/world.js";

describe("the API reference", needsBrowser(), () => {
  it("shows every operation, signed out, with no outside request", async (t) => {
    const { host, newPage } = await startWorld(t);
    const page = await newPage();
    const origins = new Set();
    page.on("request", (request) => origins.add(new URL(request.url()).origin));
    await page.goto(`${host.url}/docs#createToken`);
    await page.locator("#createToken:target").waitFor();

    const { paths } = parse(await (await fetch(`${host.url}/openapi.yaml`)).text());
    const declared = Object.values(paths).flatMap((item) => Object.values(item).flatMap((op) => op.operationId ?? []));
    const shown = await page.locator("article:has(.endpoint)").evaluateAll((all) => all.map(({ id }) => id));
    assert.deepEqual(shown.sort(), declared.sort());
    assert.deepEqual(await page.locator("#callTool .chip").allTextContents(), ["owner", "agent"]);
    assert.match(await page.locator("#callTool").innerText(), /POST \/v1\/calls.*ghost_id\s+string\s+required/s);

    const deadAnchors = await page
      .locator('a[href^="#"]')
      .evaluateAll((links) => links.map(({ hash }) => hash).filter((hash) => !document.getElementById(hash.slice(1))));
    assert.deepEqual(deadAnchors, []);
    assert.deepEqual([...origins], [host.url]);
    await assertAccessible(page);
    await page.setViewportSize({ width: 360, height: 640 });
    await assertFitsWidth(page);
  });
});
