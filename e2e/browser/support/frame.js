import assert from "node:assert/strict";

/** Resolves to the plugin's frame in a console, once its page has loaded. */
export async function frameOn(page) {
  const element = await page.locator('.plugin-frame[aria-busy="false"] iframe').elementHandle();
  return element.contentFrame();
}

/** A console at one of a plugin's own pages, with that page's frame. An error that the frame prints fails the test. */
export async function openOwnPage(t, world, id, { name = "settings", ...options } = {}) {
  const page = await world.openConsole(options);
  const errors = [];
  page.on("console", (message) => {
    const { url } = message.location();
    if (message.type() === "error" && url.includes(".localhost:")) errors.push(`${url}: ${message.text()}`);
  });
  t.after(() => assert.deepEqual(errors, []));
  await page.goto(`${world.host.url}/plugins/${id}/${name}`);
  return { page, frame: await frameOn(page), errors };
}
