import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readdirSync } from "node:fs";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";
import { assertFitsWidth, needsBrowser } from "./support/browser.js";
import { frameOn } from "./support/frame.js";
import { startWorld } from "./support/world.js";

const checkout = process.env.PLUGHOST_REAL_PI;
const options = checkout
  ? needsBrowser()
  : { skip: "set $PLUGHOST_REAL_PI to a checkout of vastsa/pi-desktop-plugins" };
const folderOf = (id) => join(checkout, "plugins", id);
const ids = checkout ? readdirSync(folderOf("")).filter((id) => existsSync(join(folderOf(id), "manifest.json"))) : [];

const knownFaults = {
  // Its own policy forbids its own inline script.
  "pi.gitlens": /inline script.*script-src 'self' file:/,
  // Chromium's remark about any frame with such a field.
  "pi.todo": /^Blocked autofocusing/,
};

/** A file that is too large for some copies of the repository. */
const mayBeMissing = { "pi.markdown": "renderer/assets/app.js" };

async function makeRepository(home) {
  const folder = join(home, "project");
  await mkdir(folder);
  for (const name of ["README.md", "NOTES.md"]) await writeFile(join(folder, name), "# A project\n");
  const git = (...args) => execFileSync("git", args, { cwd: folder, env: { PATH: process.env.PATH, HOME: home } });
  git("init", "--quiet", "--initial-branch=main");
  git("add", ".");
  git("-c", "user.name=Ada", "-c", "user.email=ada@example.com", "commit", "--quiet", "--message=Begin");
  return folder;
}

describe("the real PI-Desktop plugins, unmodified", options, () => {
  for (const id of ids) {
    const missing = mayBeMissing[id] && !existsSync(join(folderOf(id), mayBeMissing[id]));
    it(`${id} opens its panel without an error`, { skip: missing && `${mayBeMissing[id]} is missing` }, async (t) => {
      const { host, home, install, openConsole, pageFaults } = await startWorld(t);
      await install(folderOf(id));
      const page = await openConsole({ viewport: { width: 1440, height: 1100 } });
      page.on("console", (message) => message.type() === "error" && pageFaults.push(message.text()));
      const unanswered = new Set();
      page.on("websocket", (socket) => {
        socket.on("framesent", ({ payload }) => unanswered.add(JSON.parse(payload).id));
        socket.on("framereceived", ({ payload }) => {
          const { id, error } = JSON.parse(payload);
          unanswered.delete(id);
          if (error) pageFaults.push(`a call failed: ${JSON.stringify(error)}`);
        });
      });

      await host.api("POST", `/v1/plugins/${id}/panel`, { workspace: await makeRepository(home) });
      const frame = await frameOn(page);
      await frame.getByText(/\S/).filter({ visible: true }).first().waitFor();
      await frame.waitForLoadState("networkidle");
      while (unanswered.size > 0) await new Promise((resolve) => setTimeout(resolve, 50));
      await assertFitsWidth(page);
      for (const colorScheme of process.env.SCREENSHOTS ? ["light", "dark"] : []) {
        await page.emulateMedia({ colorScheme });
        await frame.waitForTimeout(400);
        await page.screenshot({ path: join(process.env.SCREENSHOTS, `${id}-${colorScheme}.png`) });
      }
      assert.deepEqual(
        pageFaults.splice(0).filter((fault) => !knownFaults[id]?.test(fault)),
        [],
      );
    });
  }
});
