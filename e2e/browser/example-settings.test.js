import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { button, needsBrowser } from "./support/browser.js";
import { startWorld } from "./support/world.js";

/** Plays a plugin's origin: its package's files under the format's content policy, and its endpoints. */
async function servePluginOrigin(page, id, key) {
  const saved = new Map();
  await page.route("https://plugin.example/**", (route, request) => {
    const { pathname } = new URL(request.url());
    if (pathname === "/app-context") return route.fulfill({ json: { ok: true, context: { locale: "ja" } } });
    if (pathname === "/secrets") return route.fulfill({ json: [{ key, saved: saved.has(key) }] });
    if (pathname === `/secrets/${key}`) {
      if (request.method() === "DELETE") saved.delete(key);
      else saved.set(key, request.postDataJSON().value);
      return route.fulfill({ status: 204 });
    }
    const path = join(import.meta.dirname, "../../examples", id, pathname);
    return route.fulfill({ path, headers: { "Content-Security-Policy": "default-src 'self'" } });
  });
  return saved;
}

describe("the examples' settings pages", needsBrowser(), () => {
  for (const [id, key] of Object.entries({ hello: "demo_key", github: "github_token" })) {
    it(`${id} saves and clears its secret, in the host's language`, async (t) => {
      const page = await (await startWorld(t)).newPage();
      const saved = await servePluginOrigin(page, id, key);
      await page.goto("https://plugin.example/settings.html");
      await page.locator("input").fill("the-key");
      await button(page, "保存").click();
      await page.getByText("保存済み。").waitFor();
      assert.deepEqual([saved.get(key), await page.locator("input").inputValue()], ["the-key", ""]);
      await button(page, "消去").click();
      await page.getByText("未設定。").waitFor();
      assert.equal(saved.size, 0);
    });
  }
});
