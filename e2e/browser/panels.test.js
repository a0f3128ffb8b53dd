import assert from "node:assert/strict";
import { mkdir, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";
import { button, cardOn, inspect, needsBrowser, region, untilLive } from "./support/browser.js";
import { frameOn } from "./support/frame.js";
import { startWorld } from "./support/world.js";

const routes = "/v1/plugins/demo.desk";

async function arrange(t, path, options) {
  const world = await startWorld(t);
  await world.installFixture("desk");
  const page = await world.openConsole({ path: `/plugins/demo.desk${path}`, ...options });
  const run = (code) => world.host.request("POST", "/v1/calls", { ghost_id: "demo.desk", tool: "run", args: { code } });
  return { ...world, page, run };
}

const invoke = (frame, ...call) =>
  frame.evaluate((args) => window.pluginBridge.invoke(...args).catch(({ code, message }) => ({ code, message })), call);

/** Does something that has to replace the page's frame, and resolves to the new one. */
async function afterFreshLoad(page, act) {
  await Promise.all([page.waitForEvent("framedetached"), act()]);
  return frameOn(page);
}

describe("panels and views", needsBrowser(), () => {
  it("have the bridge before their first script, whatever their own policy", async (t) => {
    const { page, outside, pageFaults } = await arrange(t, "/panel", { locale: "de-DE" });
    const frame = await frameOn(page);
    assert.deepEqual(await frame.evaluate(() => window.greeting), { channel: "hello", payload: { from: "inline" } });
    assert.deepEqual(await frame.evaluate(() => [innerWidth, innerHeight]), [500, 300]);
    assert.deepEqual(await invoke(frame, "fail"), { code: "NO_PAPER", message: "out of paper" });
    const tooLarge = () => window.pluginBridge.invoke("a", { text: "a".repeat(24 << 20) }).catch(({ code }) => code);
    assert.equal(await frame.evaluate(tooLarge), "TOO_LARGE");
    const sent = await frame.evaluate(() => window.pluginBridge.send("ui.showToast", { message: "Saved" }));
    assert.deepEqual(sent, { ok: true, accepted: true });
    await page.getByRole("log").getByText("Saved").waitFor();

    const appearance = { theme: "system", base: "light", locale: "en", pluginTheme: null };
    assert.deepEqual(await invoke(frame, "app.getAppearance"), appearance);
    await frame.evaluate(() => {
      document.body.style = "color: var(--ds-text-primary); padding-top: calc(1px + var(--pi-plugin-titlebar-height))";
      window.pluginBridge.on("appearance:changed", (changed) => Object.assign(window, { changed }));
    });
    await page.emulateMedia({ colorScheme: "dark" });
    assert.deepEqual(await (await frame.waitForFunction(() => window.changed)).jsonValue(), {
      ...appearance,
      base: "dark",
    });
    const colour = () => getComputedStyle(document.body).color;
    assert.equal(await frame.evaluate(colour), await page.evaluate(colour));
    assert.equal(await frame.evaluate(() => getComputedStyle(document.body).paddingTop), "1px");

    page.once("dialog", (dialog) => dialog.accept());
    // A whole browser grants this on a click. The frame's own policy must allow it either way.
    await page.context().grantPermissions(["clipboard-write"]);
    await frame.getByLabel("Draft").click();
    const features = await frame.evaluate(async () => {
      await navigator.clipboard.writeText("copied");
      const digest = await crypto.subtle.digest("SHA-256", new Uint8Array());
      const blob = await fetch(URL.createObjectURL(new Blob(["blob"])));
      return [digest.byteLength, await blob.text(), confirm("Sure?")];
    });
    assert.deepEqual(features, [32, "blob", true]);

    const reaches = (host) => {
      outside.on(`GET ${host}/`, { headers: { "Access-Control-Allow-Origin": "*" }, json: {} });
      return frame.evaluate((url) => fetch(url).then(Boolean, () => false), `https://${host}/`);
    };
    assert.deepEqual([await reaches("api.desk.example"), await reaches("elsewhere.example")], [true, false]);

    const view = await afterFreshLoad(page, () => page.getByRole("link", { name: "Strict" }).click());
    assert.equal(new URL(page.url()).pathname, "/plugins/demo.desk/views/strict");
    assert.deepEqual(await view.evaluate(() => window.greeting), { channel: "hello", payload: { from: "strict" } });
    assert.deepEqual(
      pageFaults.splice(0).filter((fault) => !fault.includes("elsewhere.example")),
      [],
    );
  });

  it("keep their storage, and what is typed, through changes, restarts and updates", async (t) => {
    const { page, host, run, installFixture } = await arrange(t, "/panel");
    const frame = await frameOn(page);
    await frame.evaluate(() => localStorage.setItem("history", "1+1"));
    await frame.getByLabel("Draft").fill("unsaved");
    await run(`await pi.plugin.setSettings({ a: 1 }); await pi.commands.register({ id: "a", title: "A", run() {} });`);

    const stale = frame.url();
    await host.stop();
    await page.locator(".offline").waitFor();
    await host.start();
    await untilLive(page);
    await page.locator(".offline").waitFor({ state: "detached" });
    await frame.waitForURL((url) => url.href !== stale);
    assert.equal((await invoke(frame, "again")).channel, "again");
    assert.equal(await frame.getByLabel("Draft").inputValue(), "unsaved");

    const stored = (from) => from.evaluate(() => localStorage.getItem("history"));
    const update = () => installFixture("desk", (manifest) => Object.assign(manifest, { version: "1.1.0" }));
    assert.equal(await stored(await afterFreshLoad(page, update)), "1+1");
    await page.goto(`${host.url}/plugins/demo.desk/views/strict`);
    assert.equal(await stored(await frameOn(page)), "1+1");
    await installFixture("desk", (manifest) => Object.assign(manifest, { id: "demo.other" }));
    await page.goto(`${host.url}/plugins/demo.other/panel`);
    assert.equal(await stored(await frameOn(page)), null);
  });

  it("open when the plugin asks, unless the user is typing, and close", async (t) => {
    const { page, host, run } = await arrange(t, "/policy");
    await page.getByLabel("Folder").first().click();
    await run("await pi.ui.openPanel()");
    const offer = button(page.getByRole("log"), "Open");
    await offer.waitFor();
    assert.match(page.url(), /policy$/);
    await page.getByRole("heading", { name: "Desk" }).click();
    await run("await pi.ui.openPanel()");
    await frameOn(page);
    await offer.waitFor({ state: "detached" });

    const frame = await afterFreshLoad(page, () => run("await pi.ui.closePanel(); await pi.ui.openPanel()"));
    // The frame may be gone before it has answered.
    frame.evaluate(() => window.pluginBridge.send("ui.closePanel")).catch(() => {});
    await button(page, "Open again").click();
    await frameOn(page);

    await host.api("POST", `${routes}/permissions/revoke`, { permissions: ["ui.panel"] });
    await page.getByText("does not hold the permission ui.panel").waitFor();
    await run("await pi.ui.openPanel()");
    await button(page.getByRole("log"), "Allow").click();
    await frameOn(page);

    await run("for (const all = []; ; ) all.push(new Uint8Array(1 << 24));");
    await page.getByText("closed because the plugin crashed").waitFor();
    await inspect(page, "panel-crashed");
    await button(page.locator(".plugin-head"), "Reload").click();
    await frameOn(page);

    await page.getByRole("switch").click();
    await page.getByText("Desk is disabled.").waitFor();
    assert.equal(await page.locator("iframe").count(), 0);
  });

  it("offer a reload when the page dies, and leave the plugin running", async (t) => {
    const { page, run } = await arrange(t, "/policy");
    await page.clock.install();
    await page.getByRole("link", { name: "Panel" }).click();
    await (await frameOn(page)).goto("about:blank").catch(() => {});
    await page.clock.runFor(15_000);
    await page.getByText("stopped responding").waitFor();
    assert.equal((await run("return 1")).result, 1);
    const frame = await afterFreshLoad(page, () => button(page, "Try again").click());
    assert.equal((await invoke(frame, "back")).channel, "back");
  });

  it("work on a workspace that the browser remembers, and ask beyond their scope", async (t) => {
    const { page, home } = await arrange(t, "");
    await region(page, "What it may reach").getByText("Write: notes/*.md in the workspace.").waitFor();
    const workspace = join(home, "project");
    await mkdir(workspace);
    await writeFile(join(workspace, "plan.txt"), "the plan");
    await page.getByRole("link", { name: "Panel" }).click();
    assert.equal(await invoke(await frameOn(page), "workspace.get"), null);

    await button(page, "Choose a workspace").click();
    await button(page, "project").waitFor();
    await button(page, "Choose this folder").click();
    await page.getByText("It cannot be the home directory").waitFor();
    await inspect(page, "workspace");
    await page.getByLabel("Folder", { exact: true }).fill(workspace);
    await afterFreshLoad(page, () => button(page, "Choose this folder").click());
    await page.reload();
    await untilLive(page);
    const frame = await frameOn(page);

    const reading = invoke(frame, "fs.readText", { path: "plan.txt" });
    await cardOn(page).getByText("May Desk read this?").waitFor();
    await inspect(page, "question-read");
    await button(cardOn(page), "Allow once").click();
    assert.equal(await reading, "the plan");
  });

  it("leave links, files, copied text and reminders to the user", async (t) => {
    const { page, run } = await arrange(t, "", { permissions: ["clipboard-read", "clipboard-write"] });
    await run(`
      await pi.shell.openExternal("mailto:ada@example.com");
      await pi.ui.showNativeNotification({ title: "Due", body: "Buy <b>milk</b>" });
      await pi.clipboard.writeText("to be copied");`);
    const log = page.getByRole("log");
    await log.getByText("Buy <b>milk</b>").waitFor();
    assert.equal(
      await log.getByRole("link", { name: "Write an email" }).getAttribute("href"),
      "mailto:ada@example.com",
    );
    await log.getByText("to be copied").waitFor();
    await inspect(page, "desk-notices");
    await button(log, "Copy").click();
    await button(log, "Copied").waitFor();
    assert.equal(await page.evaluate(() => navigator.clipboard.readText()), "to be copied");
  });
});
