import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { it } from "node:test";
import { button, cardOn, pageContents, pasteKey, untilLive, untilTitle } from "./browser.js";
import { addProvider, answerConsent, openConsent } from "./provider.js";
import { startWorld } from "./world.js";

/** A credential that the user pastes. */
export function pastedKey() {
  const key = `key-${randomUUID()}`;
  return { give: (page) => pasteKey(page, key), bearer: () => key, secrets: [key] };
}

/** A credential that the user signs in for, at a provider with these endpoints. */
export function signInAt(endpoints) {
  return (outside) => {
    const provider = addProvider(outside, endpoints);
    return {
      give: async (page) => answerConsent(await openConsent(button(cardOn(page), "Sign in"))),
      bearer: () => provider.lastAccessToken,
      secrets: provider.secrets,
    };
  };
}

/**
 * Declares the tests of the main job for one plugin. Its `tool`, called with `args`, makes one request to `route`,
 * and passes on the word `marker` from the `reply`. `destination` is a host name that its card must show.
 */
export function testMainJob({ id, install, credential, destination, tool, args, route, reply, marker }) {
  async function arrange(t) {
    const world = await startWorld(t);
    world.outside.on(route, { json: reply });
    await install(world);
    const user = credential(world.outside);
    const call = async () => ({ answer: (await world.newAgent()).call(id, tool, args) });
    const bearersSeen = () => world.outside.requestsTo(route).map((request) => request.headers.authorization);
    return { ...world, user, call, bearersSeen, page: await world.openConsole() };
  }

  function assertReturned(answer) {
    assert.equal(answer.ok, true, JSON.stringify(answer));
    assert.ok(JSON.stringify(answer.result).includes(marker), JSON.stringify(answer));
  }

  it("holds the call behind a card that survives a reload, then runs it once", async (t) => {
    const { host, page, user, call, bearersSeen } = await arrange(t);
    const { answer } = await call();
    await cardOn(page).locator(".destination", { hasText: destination }).first().waitFor();
    assert.equal((await host.api("GET", `/v1/plugins/${id}`)).state, "off");

    for (const input of await cardOn(page).locator("input").all()) await input.fill("half-typed");
    await page.reload();
    await cardOn(page).waitFor();
    assert.doesNotMatch(await pageContents(page), /half-typed/);
    assert.equal(answer.ended, false);
    assert.deepEqual(bearersSeen(), []);

    await user.give(page);
    assertReturned(await answer);
    await cardOn(page).waitFor({ state: "detached" });
    assert.deepEqual(bearersSeen(), [`Bearer ${user.bearer()}`]);
  });

  it("resumes two sessions once each, after a third was cancelled", async (t) => {
    const { page, user, call, bearersSeen } = await arrange(t);
    const answers = [];
    for (const count of [1, 2, 3]) {
      answers.push((await call()).answer);
      await untilTitle(page, `(${count}) plughost`);
    }
    const [oldest, ...others] = answers;

    await button(cardOn(page), "Cancel").click();
    assert.equal((await oldest).errorCode, "SETUP_CANCELLED");
    await page.getByText("Card 1 of 2").waitFor();
    assert.ok(others.every((answer) => !answer.ended));

    await user.give(page);
    (await Promise.all(others)).forEach(assertReturned);
    await cardOn(page).waitFor({ state: "detached" });
    assert.deepEqual(bearersSeen(), Array(2).fill(`Bearer ${user.bearer()}`));
  });

  it("shows the credential nowhere, and still has it after a restart", async (t) => {
    const { host, page, user, call, bearersSeen, received, newAgent } = await arrange(t);
    const { answer } = await call();
    await user.give(page);
    assertReturned(await answer);
    await cardOn(page).waitFor({ state: "detached" });
    const pageAfterCard = await pageContents(page);

    await host.stop();
    await page.locator(".offline").waitFor();
    await host.start();
    await untilLive(page);
    const eventsBefore = received.events.length;
    const agent = await newAgent();
    assertReturned(await agent.call(id, tool, args));
    assert.doesNotMatch(received.events.slice(eventsBefore).join(), /interaction\.request/);
    assert.deepEqual(bearersSeen().slice(1), [`Bearer ${user.bearer()}`]);

    assert.equal((await agent.use("ghost_info", { ghost_id: id })).ghost.setup.state, "ready");
    assert.equal((await agent.use("ghost_list", {})).ghosts.length, 1);
    await page.locator(`nav a[href="/plugins/${id}"]`).click();
    await page.getByRole("link", { name: "Credentials" }).click();
    await page.getByRole("region", { name: "Credentials" }).waitFor();
    const places = {
      "MCP messages": received.mcp.join(),
      "WebSocket frames": received.events.join(),
      "the log": host.log(),
      "the page after the card": pageAfterCard,
      "the plugin's page": await pageContents(page),
      ...(await host.files()),
    };
    // Proof that the recorders heard something.
    assert.ok(places["MCP messages"].includes(marker));
    assert.match(places["WebSocket frames"], /interaction\.request/);
    const leaks = Object.keys(places).filter((place) => user.secrets.some((secret) => places[place].includes(secret)));
    assert.deepEqual(leaks, []);
  });
}
