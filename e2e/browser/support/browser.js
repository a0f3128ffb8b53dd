import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import axe from "axe-core";
import { chromium } from "playwright-core";

const executablePath =
  process.env.CHROMIUM ||
  // The shell is the same engine without a browser around it, and takes half the time.
  ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => process.env.PATH.split(delimiter).map((dir) => join(dir, name)))
    .find(existsSync);

/** The options of a suite that drives a browser. Without one it is skipped, except in CI. */
export function needsBrowser() {
  if (executablePath) return {};
  const reason = "no Chromium on PATH or in $CHROMIUM";
  if (process.env.CI) throw new Error(`${reason}, and browser tests may not be skipped in CI`);
  console.warn(`\n*** BROWSER TESTS SKIPPED: ${reason} ***\n`);
  return { skip: reason };
}

export function launchBrowser(outside) {
  return chromium.launch({
    executablePath,
    // Chromium leaves loopback out of the proxy by itself. Only the shell needs telling to give each site a process.
    args: [`--proxy-server=${outside.proxyUrl}`, "--ignore-certificate-errors", "--disable-quic", "--site-per-process"],
    ignoreDefaultArgs: ["--disable-popup-blocking"],
  });
}

export const cardOn = (page) => page.locator(".card");

export const button = (scope, name) => scope.getByRole("button", { name, exact: true });

export const untilLive = (page) => page.locator(".connection.live").waitFor();

/** Waits for a title such as "(2) plughost", whichever page's name stands in it. */
export const untilTitle = (page, title) =>
  page.waitForFunction((wanted) => document.title.replace(/^(\(\d+\) )?.* · /, "$1") === wanted, title);

/** Runs `load`, and resolves to the address and the bytes on the wire of all that the page asked for until it fell quiet. */
export async function transfersDuring(page, load) {
  const requests = [];
  page.on("request", (request) => requests.push(request));
  await load();
  await page.waitForLoadState("networkidle");
  const sent = requests.filter((request) => !request.url().startsWith("blob:"));
  return Promise.all(
    sent.map(async (request) => ({ url: request.url(), bytes: (await request.sizes()).responseBodySize })),
  );
}

export async function pasteKey(page, key) {
  await cardOn(page).locator("input").fill(key);
  await cardOn(page).locator("input").press("Enter");
}

/** All that a page holds: its markup, its inputs and its storage. */
export function pageContents(page) {
  return page.evaluate(() =>
    JSON.stringify([
      document.documentElement.outerHTML,
      [...document.querySelectorAll("input, textarea")].map((input) => input.value),
      { ...localStorage },
      { ...sessionStorage },
      document.cookie,
      location.href,
    ]),
  );
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html}`)),
    [],
  );
}

export async function assertFitsWidth(page) {
  const excess = await page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);
  assert.equal(excess, 0, "the page scrolls sideways");
}

export const region = (page, name) => page.getByRole("region", { name, exact: true });

/** Answers the dialog that asks before something is removed. */
export const confirm = (page, action) => button(page.getByRole("dialog"), action).click();

/** Checks a state of a page with axe, and at 360 px. With $SCREENSHOTS, it checks each look and saves it in that folder. */
export async function inspect(page, name) {
  const folder = process.env.SCREENSHOTS;
  const wide = page.viewportSize();
  const looks = {
    360: ["light", { width: 360, height: 720 }],
    ...(folder && { dark: ["dark", wide], light: ["light", wide] }),
  };
  for (const [look, [colorScheme, viewport]] of Object.entries(looks)) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize(viewport);
    if (folder) await page.screenshot({ path: join(folder, `${name}-${look}.png`), animations: "disabled" });
    await assertFitsWidth(page);
    await assertAccessible(page);
  }
  await page.setViewportSize(wide);
}
