import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";
import { button, inspect, needsBrowser, region } from "./support/browser.js";
import { openWorkshop } from "./support/workshop.js";

const picturePath = join(import.meta.dirname, "../../examples/hello/icon.png");

/** Hands the plugin a picture, and resolves to its address in the host's store. */
async function storePicture({ call, card }) {
  await Promise.all([call("echo", {}, { attachments: [picturePath] }), button(card, "Allow").click()]);
  await card.waitFor({ state: "detached" });
  return `cindy-media://blobs/${createHash("sha256")
    .update(await readFile(picturePath))
    .digest("hex")}.png`;
}

const widthOnceLoaded = (image) => image.evaluate((img) => img.decode().then(() => img.naturalWidth));

describe("what plugins show", needsBrowser(), () => {
  it("shows a toast, offers a preview, and clears a badge with the panel", async (t) => {
    const { host, outside, page, send } = await openWorkshop(t);
    outside.on("GET docs.example.com/guide", { json: {} });
    await send({ type: "badge", unread: true, summary: "2 new drafts" });
    await page.reload();
    const badge = page.getByRole("navigation").getByRole("img", { name: "Unread: 2 new drafts" });
    await badge.waitFor();
    await page.locator(".connection.live").waitFor();

    await send({ type: "notify", text: "Saved <b>3</b> drafts.", tone: "success" });
    await send({ type: "preview-request", url: "https://docs.example.com/guide" });
    await page.getByRole("log").getByText("Saved <b>3</b> drafts.").waitFor();
    const offer = page.getByRole("link", { name: "Open docs.example.com" });
    await offer.waitFor();
    assert.deepEqual(outside.requestsTo("GET docs.example.com/guide"), []);
    await inspect(page, "notices");
    const [tab] = await Promise.all([page.context().waitForEvent("page"), offer.click()]);
    await tab.waitForURL("https://docs.example.com/guide");
    await tab.close();
    await offer.waitFor({ state: "detached" });

    await badge.click();
    await page.getByRole("link", { name: "Panel" }).click();
    await badge.waitFor({ state: "detached" });
    await page.frameLocator("iframe").getByText("The workshop's page.").waitFor();
    await page.getByText("Workshop's own page").waitFor();
    assert.deepEqual((await host.api("GET", "/v1/ui")).badges, []);
    await inspect(page, "panel");
  });

  it("asks about an undeclared host once: on a card, or else in a notice", async (t) => {
    const { host, outside, page, card, send } = await openWorkshop(t);
    outside.on("GET cdn.example.org/", { json: {} });
    const message = { type: "fetch-request", url: "https://cdn.example.org/" };
    const notices = page.getByRole("log").getByRole("article");
    const refused = send(message);
    await card.getByText("cdn.example.org").waitFor();
    assert.equal(await notices.count(), 0);
    await inspect(page, "host-card");
    await button(card, "Deny").click();
    assert.equal((await refused).ok, false);
    await card.waitFor({ state: "detached" });
    assert.equal(await notices.count(), 0);

    const headless = { session_id: (await host.api("POST", "/v1/sessions", { surface: "headless" })).id };
    assert.equal((await send(message, headless)).ok, false);
    await notices.waitFor();
    await inspect(page, "host-notice");
    await button(notices, "Allow").click();
    await notices.waitFor({ state: "detached" });
    assert.equal((await send(message, headless)).status, 200);
  });

  it("draws a result card apart from the console, with its styles, images, links and buttons", async (t) => {
    const world = await openWorkshop(t);
    const { host, page, send } = world;
    const picture = await storePicture(world);
    const html = `<style>h1, h3 { color: rgb(90, 94, 230) } p { background: url(${picture}) 0 0 / 0 0 }</style>
      <h3 style="margin: 0 0 8px; letter-spacing: 1px">Draft ready</h3>
      <img src="${picture}" alt="Cover" width="48"><p>It says style="plain". <a href="https://docs.example.com/draft">Read it</a></p>
      <button data-ghost-action="publish">Publish</button>
      <button data-ghost-action="revise" data-ghost-prompt="What should change?">Revise</button>
      <div style="position: absolute; top: -900px; left: -900px; width: 4000px; height: 890px; z-index: 99999"></div>`;
    await send({ type: "card-update", html, height: 180 });
    await page.getByRole("link", { name: "View" }).click();
    const results = region(page, "Results");
    const drawn = results.frameLocator("iframe").first();
    const styleOf = (element) =>
      element.evaluate((node) => [getComputedStyle(node).color, getComputedStyle(node).letterSpacing]);
    assert.deepEqual(await styleOf(drawn.getByRole("heading")), ["rgb(90, 94, 230)", "1px"]);
    assert.notEqual((await styleOf(page.getByRole("heading", { level: 1 })))[0], "rgb(90, 94, 230)");
    assert.ok((await widthOnceLoaded(drawn.getByAltText("Cover"))) > 0);
    await drawn.getByText('It says style="plain".').waitFor();

    await drawn.getByRole("link", { name: "Read it" }).press("Enter");
    const link = results.getByRole("link", { name: "Open docs.example.com" });
    assert.equal(await link.getAttribute("href"), "https://docs.example.com/draft");
    await button(drawn, "Revise").click();
    await results.getByPlaceholder("What should change?").fill("shorter");
    await inspect(page, "result-card");
    await button(results, "Send").click();
    await drawn.getByText("Got revise shorter").waitFor();

    await send({ type: "card-update", html });
    await page.reload();
    await button(drawn, "Publish").click();
    await drawn.getByText("Got publish").waitFor();
    await button(results, "Close").first().click();
    await drawn.getByText("Got revise shorter").waitFor();
    assert.equal((await host.api("GET", "/v1/ui")).cards.length, 1);
  });

  it("shows the images of a trial call's result", async (t) => {
    const world = await openWorkshop(t, { path: "/plugins/workshop" });
    const { page } = world;
    const urls = [
      await storePicture(world),
      `cindy-media://blobs/${"0".repeat(64)}.png`,
      "https://docs.example.com/a.png",
    ];
    await button(page, "Edit as JSON").click();
    await page.getByLabel("Arguments").fill(JSON.stringify({ xdt_image_urls: urls }));
    await button(page, "Run").click();
    assert.ok((await widthOnceLoaded(page.getByAltText("Image 1 of the result"))) > 0);
    await page.getByText("Image 2 could not be loaded.").scrollIntoViewIfNeeded();
    assert.equal(await page.locator(".outcome img").count(), 1);
    await inspect(page, "try-images");
  });
});
