import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { connectAgent } from "./agent.js";
import { launchBrowser, untilLive } from "./browser.js";
import { Host } from "./host.js";
import { startOutside } from "./outside.js";
import { signInAs, startProvider } from "./team.js";

/**
 * A fresh host with its outside services, browsers and agents, all of which end with the test `t`.
 * With `team`, people sign in to it through a stand-in provider.
 */
export async function startWorld(t, { team } = {}) {
  const cleanups = [];
  const pageFaults = [];
  t.after(async () => {
    for (const cleanup of cleanups.reverse()) await cleanup();
    assert.deepEqual(pageFaults, []);
  });

  const dir = await mkdtemp(join(tmpdir(), "plughost-browser-"));
  cleanups.push(() => rm(dir, { recursive: true }));
  const outside = await startOutside(dir);
  cleanups.push(outside.stop);
  const provider = team && (await startProvider());
  if (provider) cleanups.push(provider.stop);
  const host = new Host(dir, outside, provider?.env);
  cleanups.push(() => host.stop());
  await host.start();

  const received = { mcp: [], events: [] };
  let browser;
  let agentToken;

  /** A page in a browser profile of its own. An exception or a breach of the content policy fails the test. */
  async function newPage(options) {
    if (!browser) {
      browser = await launchBrowser(outside);
      cleanups.push(() => browser.close());
    }
    const page = await (await browser.newContext({ locale: "en-US", ...options })).newPage();
    page.on("pageerror", (error) => pageFaults.push(error.stack));
    page.on("console", (message) => {
      if (message.text().includes("Content Security Policy")) pageFaults.push(message.text());
    });
    page.on("websocket", (socket) => socket.on("framereceived", ({ payload }) => received.events.push(payload)));
    return page;
  }

  const install = (path) => host.cli("install", path, "--yes");

  /** Installs a fixture, after `edit` has had its way with the manifest. */
  async function installFixture(name, edit = () => {}) {
    const folder = await mkdtemp(join(dir, `${name}-`));
    await cp(join(import.meta.dirname, "../fixtures", name), folder, { recursive: true });
    const file = ["ghost.json", "manifest.json"].map((name) => join(folder, name)).find(existsSync);
    const manifest = JSON.parse(await readFile(file, "utf8"));
    edit(manifest);
    await writeFile(file, JSON.stringify(manifest));
    await install(folder);
  }

  return {
    /** The host's home directory. */
    home: dir,
    host,
    outside,
    received,
    /** The exceptions and breaches of a content policy so far. A test takes out those that it expects. */
    pageFaults,
    newPage,
    install,
    installExample: (id) => install(join(import.meta.dirname, "../../../examples", id)),

    installFixture,
    installNotes: (edit) => installFixture("notes", edit),

    /** A signed-in console that is connected, so that an agent's calls wait for it. */
    async openConsole({ path, ...options } = {}) {
      const page = await newPage(options);
      const link = new URL(await host.cli("open", "--print"));
      await page.goto(new URL((path ?? "/") + link.hash, link).href);
      await untilLive(page);
      return page;
    },

    /** Invites a person, and signs a console of theirs in. */
    async openConsoleAs(email, { admin = false, path = "/", ...options } = {}) {
      await host.api("POST", "/v1/members", { email, admin });
      const page = await newPage(options);
      await page.goto(host.url + path);
      await signInAs(page, email);
      await untilLive(page);
      return page;
    },

    async newAgent() {
      agentToken ??= await host.cli("token", "create", "--role", "agent");
      const agent = await connectAgent(host, agentToken, received.mcp);
      cleanups.push(agent.close);
      return agent;
    },
  };
}
