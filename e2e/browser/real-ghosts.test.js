import assert from "node:assert/strict";
import { join } from "node:path";
import { describe, it } from "node:test";
import { button, cardOn, needsBrowser } from "./support/browser.js";
import { openOwnPage } from "./support/frame.js";
import { official } from "./support/official.js";
import { picture } from "./support/picture.js";
import { testMainJob } from "./support/scenario.js";
import { startWorld } from "./support/world.js";

const checkout = process.env.PLUGHOST_REAL_GHOSTS;
const options = checkout
  ? needsBrowser()
  : { skip: "set $PLUGHOST_REAL_GHOSTS to a checkout of makecindy/cindy-official-plugins" };

for (const [id, ghost] of Object.entries(official)) {
  const install = (world) => world.install(join(checkout, id));

  async function arrange(t) {
    const world = await startWorld(t);
    if (ghost.route) world.outside.on(ghost.route, { json: ghost.reply });
    await install(world);
    const agent = await world.newAgent();
    const user = ghost.credential?.(world.outside);

    /** Makes the example call, which has to reach the stand-in once and bring back its answer. */
    async function completeCall(meanwhile) {
      const earlier = world.outside.requestsTo(ghost.route).length;
      const call = agent.call(id, ghost.tool, ghost.args);
      await meanwhile?.(call);
      const answer = await call;
      assert.ok(answer.ok && JSON.stringify(answer.result).includes(ghost.marker), JSON.stringify(answer));
      const requests = world.outside.requestsTo(ghost.route).slice(earlier);
      assert.equal(requests.length, ghost.route ? 1 : 0);
      if (!user) return;
      const [name, value] = ghost.header(user);
      assert.equal(requests[0].headers[name], value);
      const shown = [...world.received.mcp, ...world.received.events, world.host.log()].join();
      assert.ok(!user.secrets.some((secret) => shown.includes(secret)), "a credential was shown");
    }
    return { ...world, user, completeCall };
  }

  describe(`the official ${id}, unmodified`, options, () => {
    if (!ghost.credential) {
      it("completes its example call", async (t) => (await arrange(t)).completeCall());
    }
    if (ghost.hasCard) {
      it("completes its example call through its card", async (t) => {
        const { openConsole, user, completeCall } = await arrange(t);
        const page = await openConsole();
        await completeCall(async (call) => {
          await cardOn(page).waitFor();
          assert.equal(call.ended, false);
          await user.give(page);
        });
      });
    }
    if (ghost.onPage) {
      it("completes its example call once it is set up on its own page", async (t) => {
        const world = await arrange(t);
        await ghost.onPage({ ...world, ...(await openOwnPage(t, world, id)) });
        await world.completeCall();
      });
    }
    // One plugin for each kind of credential is enough for the longer scenarios.
    if (id === "cindy-notion" || id === "google-gmail") testMainJob({ ...ghost, id, install });
  });
}

describe("the official cindy-art, unmodified", options, () => {
  it("goes from its card to an image of the owner's provider", async (t) => {
    const { host, outside, install, openConsole, newAgent } = await startWorld(t);
    const route = "POST models.example.com/v1/images/generations";
    outside.on(route, { json: { data: [{ b64_json: picture.toString("base64") }] } });
    await install(join(checkout, "cindy-art"));
    const page = await openConsole();
    const agent = await newAgent();

    const call = agent.call("cindy-art", "gen_image", { prompt: "a cat" });
    await cardOn(page).locator(".button.primary").click();
    await page.getByLabel("Name", { exact: true }).fill("studio");
    await page.getByLabel("Base URL").fill("https://models.example.com/v1");
    await page.getByLabel("API key").fill("key-of-the-studio");
    await page.getByLabel("Image model").fill("painter");
    assert.equal(call.ended, false);
    await button(page, "Save provider").click();

    const { capability, modelId, providerId, prompt } = (await call).result.request;
    const prepare = { action: "prepare", capability, model_id: modelId, provider_id: providerId };
    const { invocation_id } = await agent.use("media", prepare);
    const drawn = await agent.use("media", { action: "request", invocation_id, body: { prompt } });
    assert.deepEqual(
      outside.requestsTo(route).map(({ headers, body }) => [headers.authorization, JSON.parse(body)]),
      [["Bearer key-of-the-studio", { model: "painter", prompt: "a cat" }]],
    );

    const name = drawn.xdt_image_urls[0].split("/").at(-1);
    const headers = { Authorization: `Bearer ${await host.ownerToken()}` };
    const stored = await fetch(`${host.url}/v1/media/${name}`, { headers });
    assert.deepEqual(Buffer.from(await stored.arrayBuffer()), picture);
  });
});
