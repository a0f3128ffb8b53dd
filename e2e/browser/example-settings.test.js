import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { button, needsBrowser } from "./support/browser.js";
import { openOwnPage } from "./support/frame.js";
import { startWorld } from "./support/world.js";

describe("the examples' settings pages", needsBrowser(), () => {
  for (const [id, key] of Object.entries({ hello: "demo_key", github: "github_token" })) {
    it(`${id} saves and clears its secret, in the host's language`, async (t) => {
      const world = await startWorld(t);
      await world.installExample(id);
      const { page } = await openOwnPage(t, world, id);
      await page.route("**/app-context", (route) => route.fulfill({ json: { ok: true, context: { locale: "ja" } } }));
      await page.reload();
      const frame = page.frameLocator("iframe");
      const isSaved = async () => {
        const { secrets } = await world.host.api("GET", `/v1/plugins/${id}/secrets`);
        return secrets.find((secret) => secret.key === key).saved;
      };

      await frame.getByText("未設定。").waitFor();
      await frame.locator("#value").fill("the-key");
      await button(frame, "保存").click();
      await frame.getByText("保存済み。").waitFor();
      assert.deepEqual([await isSaved(), await frame.locator("#value").inputValue()], [true, ""]);
      await button(frame, "消去").click();
      await frame.getByText("未設定。").waitFor();
      assert.equal(await isSaved(), false);
    });
  }
});
