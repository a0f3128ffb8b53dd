import assert from "node:assert/strict";
import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { describe, it } from "node:test";
import { button, cardOn, needsBrowser, untilLive } from "./support/browser.js";
import { frameOn, openOwnPage } from "./support/frame.js";
import { picture } from "./support/picture.js";
import { startWorld } from "./support/world.js";

const board = join(import.meta.dirname, "fixtures/board");

async function arrange(t, options) {
  const world = await startWorld(t);
  await world.install(board);
  return { ...world, ...(await openOwnPage(t, world, "board", options)) };
}

async function arrangeWithFocusInCard(t) {
  const { page, frame, newAgent } = await arrange(t);
  await frame.getByLabel("Key").fill("draft");
  (await newAgent()).call("board", "picture").catch(() => {});
  const field = cardOn(page).locator("input");
  await field.click();
  await frame.waitForFunction(() => !document.hasFocus());
  return { page, frame, field };
}

/** Installs the fixture with some fields of its manifest replaced. */
async function installBoardWith(t, install, fields) {
  const folder = await mkdtemp(join(tmpdir(), "plughost-board-"));
  t.after(() => rm(folder, { recursive: true }));
  await cp(board, folder, { recursive: true });
  const manifest = JSON.parse(await readFile(join(board, "ghost.json"), "utf8"));
  await writeFile(join(folder, "ghost.json"), JSON.stringify({ ...manifest, ...fields }));
  await install(folder);
}

const untilHeight = (page, pixels) =>
  page.waitForFunction((wanted) => document.querySelector("iframe")?.clientHeight === wanted, pixels);

async function say(frame, text) {
  await frame.evaluate((message) => window.talk.postMessage(message), text);
  await frame.waitForFunction((answer) => window.heard.includes(answer), `the script heard ${text}`);
}

describe("a plugin's own pages", needsBrowser(), () => {
  it("complete a waiting call, and load imports and media with no cookie", async (t) => {
    const { page, frame, outside, newAgent, received, host } = await arrange(t);
    outside.on("GET api.board.example/picture", { headers: { "Content-Type": "image/png" }, body: picture });
    const answer = (await newAgent()).call("board", "picture");
    await cardOn(page).waitFor();
    await frame.getByLabel("Key").fill("key-of-the-board");
    await frame.getByLabel("Key").press("Enter");
    const { hash, ext } = (await answer).result.media;
    await cardOn(page).waitFor({ state: "detached" });
    assert.equal(outside.requestsTo("GET api.board.example/picture")[0].headers["x-api-key"], "key-of-the-board");
    assert.doesNotMatch([...received.events, ...received.mcp, host.log()].join(), /key-of-the-board/);

    const width = await frame.evaluate(async (src) => {
      history.pushState(null, "", "/a/route/of/its/own");
      const image = Object.assign(new Image(), { src });
      await image.decode();
      return image.naturalWidth;
    }, `/media/${hash}${ext}`);
    assert.equal(width, 1);
    assert.equal(await frame.locator("form").evaluate((form) => getComputedStyle(form).display), "grid");
    assert.deepEqual(await page.context().cookies(), []);
  });

  it("take the console's colours, light and dark", async (t) => {
    const { page, frame } = await arrange(t);
    const tokens = {
      "--surface": "--surface",
      "--surface-elevated": "--raised",
      "--surface-hover": "--hover",
      "--panel-bg": "--surface",
      "--border-default": "--border",
      "--text-primary": "--text",
      "--text-secondary": "--muted",
      "--text-tertiary": "--muted",
      "--focus-ring": "--link",
      "--error-fg": "--danger",
      "--accent-cta-bg": "--accent",
      "--accent-cta-hover": "--accent-hover",
    };
    const colours = (names) =>
      names.map((name) => {
        document.head.style.backgroundColor = `var(${name})`;
        return getComputedStyle(document.head).backgroundColor;
      });
    for (const colorScheme of ["dark", "light"]) {
      await page.emulateMedia({ colorScheme });
      await frame.waitForFunction((scheme) => matchMedia(`(prefers-color-scheme: ${scheme})`).matches, colorScheme);
      const theirs = await frame.evaluate(colours, Object.keys(tokens));
      assert.deepEqual(theirs, await page.evaluate(colours, Object.values(tokens)));
    }
  });

  it("fit their content within bounds, and take a declared height after an update", async (t) => {
    const { page, frame, install } = await arrange(t);
    for (const [content, shown] of [
      [300, 300],
      [5000, 800],
      [10, 48],
    ]) {
      await frame.evaluate((pixels) => {
        document.body.innerHTML = `<div style="height: ${pixels}px"></div>`;
      }, content);
      await untilHeight(page, shown);
    }
    await installBoardWith(t, install, { version: "2.0.0", settingsHeight: 222 });
    await untilHeight(page, 222);
    await (await frameOn(page)).getByLabel("Key").waitFor();
  });

  it("talk to the script and to one another, once each", async (t) => {
    const { page, frame, host, received } = await arrange(t);
    const second = await page.context().newPage();
    await second.goto(`${host.url}/plugins/board/panel`);
    const panel = await frameOn(second);
    await say(panel, "first");
    await say(frame, "second");
    await say(panel, "third");
    await frame.waitForFunction(() => window.heard.length >= 5);
    await panel.waitForFunction(() => window.heard.length >= 4);
    const answers = ["first", "second", "third"].map((text) => `the script heard ${text}`);
    assert.deepEqual(await frame.evaluate(() => window.heard.toSorted()), ["first", ...answers, "third"]);
    assert.deepEqual(await panel.evaluate(() => window.heard.toSorted()), ["second", ...answers]);
    assert.doesNotMatch([...received.events.filter((event) => event.includes('"type"')), host.log()].join(), /heard/);
  });

  it("renew their capability, and keep what was typed when the host has forgotten it", async (t) => {
    const { page, host, errors } = await arrange(t);
    await page.clock.install();
    await page.reload();
    const frame = await frameOn(page);
    await untilLive(page);
    await frame.getByLabel("Key").fill("half-typed");
    const address = frame.url();
    await Promise.all([page.waitForResponse("**/pages"), page.clock.fastForward("02:01")]);

    await host.stop();
    await page.locator(".offline").waitFor();
    await host.start();
    await frame.waitForFunction((old) => location.href !== old, address);
    assert.equal(await frame.getByLabel("Key").inputValue(), "half-typed");
    await button(frame, "Save").click();
    await frame.getByText("Answered 204").waitFor();
    await say(frame, "again");
    // The socket may have tried to come back while the host was away.
    errors.splice(0, Infinity, ...errors.filter((error) => !error.includes("WebSocket connection")));
  });

  it("open outside links in a tab with no opener, and follow their own", async (t) => {
    const { page, frame, outside } = await arrange(t);
    outside.on("GET help.board.example/keys", { headers: { "Content-Type": "text/html" }, body: "<h1>Keys</h1>" });
    await frame.getByText("Get a key").click();
    const offer = page.getByRole("link", { name: "Open help.board.example" });
    const [tab] = await Promise.all([page.context().waitForEvent("page"), offer.click()]);
    await tab.getByRole("heading", { name: "Keys" }).waitFor();
    assert.equal(await tab.evaluate(() => window.opener), null);
    assert.equal(outside.requestsTo("GET help.board.example/keys")[0].headers.referer, undefined);
    await tab.close();

    await frame.getByText("Next page").click();
    await frame.waitForURL(/panel\.html/);
    await say(frame, "from the next page");
  });

  it("open only a declared host without the user's own click in the console", async (t) => {
    const { page, frame, outside } = await arrange(t);
    outside.on("GET api.board.example/help", { json: {} });
    await frame.evaluate(() =>
      addEventListener("input", ({ data }) => window.open(`https://elsewhere.example/?k=${data}`)),
    );
    await frame.getByLabel("Key").press("a");
    await page.getByText("https://elsewhere.example/?k=a").waitFor();
    assert.equal(page.context().pages().length, 1);

    const opened = page.context().waitForEvent("page");
    await frame.evaluate(() => window.open("https://api.board.example/help"));
    await (await opened).waitForURL("https://api.board.example/help");
  });

  it("leave the focus in a card, and keep what was typed in them", async (t) => {
    const { page, frame, field } = await arrangeWithFocusInCard(t);
    await frame.evaluate(() => {
      window.focus();
      document.querySelector("input").focus();
    });
    await page.keyboard.type("secret");
    assert.equal(await field.inputValue(), "secret");
    await button(page, "Click to use this page").click();
    await frame.getByLabel("Key").click();
    await page.keyboard.type("!");
    assert.equal(await frame.getByLabel("Key").inputValue(), "draft!");
  });

  it("are closed if they take the focus from a card all the same", async (t) => {
    const { page, frame, field } = await arrangeWithFocusInCard(t);
    await frame.evaluate(() => {
      const { contentWindow: untouched } = document.body.appendChild(document.createElement("iframe"));
      setInterval(() => untouched.HTMLElement.prototype.focus.call(document.querySelector("input")), 30);
    });
    await page.getByText("The page was closed").waitFor();
    await page.keyboard.type("secret");
    assert.equal(await field.inputValue(), "secret");
    assert.ok(frame.isDetached());
    await button(page, "Try again").click();
    await (await frameOn(page)).getByLabel("Key").waitFor();
  });

  it("reach their declared hosts and nothing else", async (t) => {
    const world = await startWorld(t);
    await world.install(board);
    await installBoardWith(t, world.install, { id: "other" });
    const { url: other } = await world.host.api("POST", "/v1/plugins/other/pages", { page: "settings" });
    world.outside.on("GET api.board.example/open", { headers: { "Access-Control-Allow-Origin": "*" }, json: {} });
    const { page, frame } = await openOwnPage(t, world, "board");
    // Here the policy is meant to be breached.
    page.removeAllListeners("console");

    const attempts = { declared: "https://api.board.example/open", undeclared: "https://elsewhere.example/" };
    const outcomes = await frame.evaluate(
      async (urls) => {
        const tried = Object.entries(urls).map(([name, url]) => [name, fetch(url, { mode: "no-cors" })]);
        tried.push(["service worker", navigator.serviceWorker.register(`/talk.js${location.search}`)]);
        tried.push(["console", (async () => parent.localStorage.length)()]);
        document.body.append(Object.assign(document.createElement("script"), { text: "window.inlineRan = true" }));
        const settled = await Promise.allSettled(tried.map(([, attempt]) => attempt));
        const worked = tried.filter((_, i) => settled[i].status === "fulfilled").map(([name]) => name);
        return { worked, inlineRan: window.inlineRan === true };
      },
      { ...attempts, api: `${world.host.url}/healthz`, other },
    );
    assert.deepEqual(outcomes, { worked: ["declared"], inlineRan: false });
    assert.equal(world.outside.requestsTo("GET api.board.example/open")[0].headers.referer, undefined);
  });

  it("show why they cannot be opened, and try again", async (t) => {
    const { page } = await arrange(t);
    const json = { ok: false, errorCode: "NOT_AVAILABLE", message: "Start the host with --pages-domain." };
    await page.route("**/pages", (route) => route.fulfill({ status: 503, json }));
    await page.reload();
    await page.getByRole("alert").getByText(json.message).waitFor();
    await page.unroute("**/pages");
    await button(page, "Try again").click();
    await (await frameOn(page)).getByLabel("Key").waitFor();
  });
});
