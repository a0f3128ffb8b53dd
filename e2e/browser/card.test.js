import assert from "node:assert/strict";
import { describe, it } from "node:test";
import {
  assertAccessible,
  assertFitsWidth,
  button,
  cardOn,
  inspect,
  needsBrowser,
  pageContents,
  pasteKey,
} from "./support/browser.js";
import { addNotesService, notesKey, notesRoute } from "./support/notes.js";
import { answerConsent, openConsent } from "./support/provider.js";
import { startWorld } from "./support/world.js";

const keyOnly = (manifest) => {
  manifest.network.secrets = [notesKey({ url: "https://notes.example/developers" })];
};

/** Installs the notes fixture, changed by `edit`, and leaves an agent's call waiting behind its card. */
async function waitingCall(t, edit, pageOptions) {
  const world = await startWorld(t);
  const provider = addNotesService(world.outside);
  await world.installNotes(edit);
  const page = await world.openConsole(pageOptions);
  const agent = await world.newAgent();
  const call = () => agent.call("notes", "list_notes");
  const answer = call();
  await cardOn(page).waitFor();
  return { ...world, provider, page, card: cardOn(page), call, answer };
}

describe("the setup card", needsBrowser(), () => {
  it("lists every alternative, and any one is enough", async (t) => {
    const { outside, page, card, answer } = await waitingCall(t, (manifest) =>
      manifest.network.secrets.push(notesKey()),
    );
    outside.on(notesRoute, { json: {} });
    const [signIn, key, ...rest] = await card.getByRole("listitem").allTextContents();
    assert.match(signIn, /Notes account.*You sign in at auth\.notes\.example/);
    assert.match(key, /API key.*Sent only to api\.notes\.example/);
    assert.deepEqual(rest, []);
    await assertAccessible(page);

    await pasteKey(page, "the-key");
    assert.equal((await answer).ok, true);
    const [{ headers }] = outside.requestsTo(notesRoute);
    assert.deepEqual([headers["x-api-key"], headers.authorization], ["the-key", undefined]);
  });

  it("waits for every group", async (t) => {
    const { page, card, answer } = await waitingCall(t, (manifest) => {
      manifest.network.secrets.push(notesKey());
      manifest.setup = { requires: [{ anyOf: ["secret:api_key"] }, { anyOf: ["secret:account"] }] };
    });
    await pasteKey(page, "the-key");
    await button(card, "Done").waitFor();
    assert.equal(answer.ended, false);
    await answerConsent(await openConsent(button(card, "Sign in")));
    assert.equal((await answer).ok, true);
  });

  it("puts a bad key's error in place of the hint, and takes another", async (t) => {
    const { outside, page, card, answer } = await waitingCall(t, keyOnly);
    outside.on(notesRoute, { json: {} });
    const link = card.getByRole("link", { name: "Get credential" });
    assert.equal(await link.getAttribute("href"), "https://notes.example/developers");
    assert.equal(await card.getByText("Developers page").count(), 1);

    await pasteKey(page, "bad\u0007key");
    await button(card, "Try again").waitFor();
    assert.doesNotMatch(await card.getByRole("alert").textContent(), /bad.key/);
    assert.equal(await card.getByText("Developers page").count(), 0);
    assert.equal(await card.locator("input").inputValue(), "");
    assert.equal(await link.count(), 1);

    await card.locator("input").fill(" good-key\u200b");
    await button(card, "Try again").click();
    assert.equal((await answer).ok, true);
    assert.equal(outside.requestsTo(notesRoute)[0].headers["x-api-key"], "good-key");
  });

  it("asks to replace a key that the service refused", async (t) => {
    const { page, card, call, answer } = await waitingCall(t, keyOnly);
    assert.doesNotMatch(await card.textContent(), /refused/);
    await pasteKey(page, "stale-key");
    assert.equal((await answer).ok, false);
    await card.waitFor({ state: "detached" });
    call();
    await card.getByText("The service refused the saved key").waitFor();
    await button(card, "Replace").waitFor();
  });

  it("asks to reconnect an account whose grant is gone", async (t) => {
    const { provider, card, call, answer } = await waitingCall(t);
    await answerConsent(await openConsent(button(card, "Sign in")));
    assert.equal((await answer).ok, true);
    await card.waitFor({ state: "detached" });
    provider.revokeAll();
    assert.equal((await call()).ok, false);

    const again = call();
    await card.getByText("Your sign-in has expired").waitFor();
    await answerConsent(await openConsent(button(card, "Reconnect")));
    assert.equal((await again).result.owner, "ada@example.com");
  });

  it("opens a sign-in with no opener, opens it again, and recovers from a refusal", async (t) => {
    const { card, answer } = await waitingCall(t);
    const first = await openConsent(button(card, "Sign in"));
    assert.deepEqual(await first.evaluate(() => [window.opener, document.referrer]), [null, ""]);
    const address = first.url();
    await first.close();
    const second = await openConsent(button(card, "Open again"));
    assert.equal(second.url(), address);

    await answerConsent(second, "Deny");
    await card.getByRole("alert").waitFor();
    assert.equal(answer.ended, false);
    await answerConsent(await openConsent(button(card, "Try again")));
    assert.equal((await answer).ok, true);
  });

  it("offers a link when the browser blocks the tab", async (t) => {
    const { page, card, answer } = await waitingCall(t);
    await page.evaluate(() => {
      window.open = () => null;
    });
    await button(card, "Sign in").click();
    await answerConsent(await openConsent(card.getByRole("link", { name: "blocked the new tab" })));
    assert.equal((await answer).ok, true);
  });

  it("shows a plugin's markup as text, and keeps header and cancel on a small screen", async (t) => {
    const markup = "<img src=x onerror=alert(1)><b>$t(try.run) {{name}}</b>";
    const hostile = (manifest) => {
      manifest.name = markup;
      manifest.network.secrets = ["a", "b", "c", "d"].map((key) =>
        notesKey({ key, label: markup, hint: `${markup}${"w".repeat(140)}` }),
      );
    };
    const { page, card } = await waitingCall(t, hostile, { viewport: { width: 360, height: 560 } });
    assert.equal(await card.getByRole("heading").textContent(), `${markup} setup`);
    assert.equal(await page.locator("b, img[src=x]").count(), 0);

    await card.locator("input").last().scrollIntoViewIfNeeded();
    assert.ok(await card.locator(".card-body").evaluate((body) => body.scrollTop > 0));
    for (const part of [card.getByRole("heading"), button(card, "Cancel")]) {
      const { y, height } = await part.boundingBox();
      assert.ok(y >= 0 && y + height <= 560);
    }
    await assertFitsWidth(page);
  });

  it("leaves the focus and the typed text alone when more cards arrive", async (t) => {
    const { page, card, call } = await waitingCall(t, keyOnly);
    assert.equal(await page.evaluate(() => document.activeElement.tagName), "BODY");
    await card.locator("input").fill("half");
    call();
    await page.getByText("Card 1 of 2").waitFor();
    await page.keyboard.type("-typed");
    assert.equal(await card.locator("input").inputValue(), "half-typed");
    await button(page, "Next card").click();
    await page.getByText("Card 2 of 2").waitFor();
    assert.equal(await card.locator("input").inputValue(), "");
  });

  it("does not submit on the Enter that ends a composition", async (t) => {
    const { card } = await waitingCall(t, keyOnly);
    const submits = (init) =>
      card
        .locator("input")
        .evaluate(
          (input, more) =>
            input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", cancelable: true, ...more })),
          init,
        );
    assert.equal(await submits({ isComposing: true }), false);
    assert.equal(await submits({ keyCode: 229 }), false);
    assert.equal(await submits({}), true);
  });

  it("says that the call did not run when its plugin goes", async (t) => {
    const { host, page, card, answer } = await waitingCall(t);
    await host.api("DELETE", "/v1/plugins/notes");
    assert.equal((await answer).errorCode, "GHOST_NOT_FOUND");
    await card.waitFor({ state: "detached" });
    assert.match(await page.getByRole("alert").textContent(), /Notes: .*no longer available/);
  });

  it("leads to the form for a missing OAuth client, and then signs in", async (t) => {
    const { page, card, answer } = await waitingCall(
      t,
      (manifest) => delete manifest.network.secrets[0].oauth.clientId,
    );
    await button(card, "Open settings").click();
    await page.getByLabel("Client ID").fill("my-client");
    assert.equal(page.context().pages().length, 1);
    await inspect(page, "oauth-client");
    await button(page, "Use this client").click();
    await answerConsent(await openConsent(button(card, "Sign in")));
    assert.equal((await answer).ok, true);
  });

  it("takes the address that a sign-in ended at", async (t) => {
    const { page, card, answer, provider } = await waitingCall(t);
    const tab = await openConsent(button(card, "Sign in"));
    const address = await tab.getByRole("link", { name: "Allow" }).getAttribute("href");
    await tab.close();
    await card.getByText("does not load").click();
    await pasteKey(page, "http://localhost/callback?state=other&code=other");
    await card.getByRole("alert").waitFor();
    await inspect(page, "paste-callback");
    await pasteKey(page, address);
    assert.equal((await answer).ok, true);
    assert.ok(!(await pageContents(page)).includes(provider.secrets[0]));
  });

  it("shows a plan as the agent's words, below the host's", async (t) => {
    const { installNotes, openConsole, newAgent } = await startWorld(t);
    await installNotes((manifest) => manifest.network.secrets.push(notesKey()));
    const [page, agent] = [await openConsole(), await newAgent()];
    const { setup } = (await agent.use("ghost_info", { ghost_id: "notes" })).ghost;
    const steps = setup.groups[0].items.toReversed().map(({ ref, actions }, index) => ({
      id: ref,
      requirement_refs: [ref],
      title: `Way ${index + 1}`,
      description: "This goes to <b>your bank</b>.",
      action_id: actions[0].id,
    }));
    const setup_plan = { assessment_revision: setup.revision, intro: "I need your notes to plan the week.", steps };
    const answer = agent.use("ghost_call", { ghost_id: "notes", tool: "list_notes", setup_plan });
    const card = cardOn(page);
    assert.match(await card.textContent(), /^Notes setupSent only to.*You sign in at.*The agent saysI need your notes/);
    const [key, signIn] = await card.getByRole("listitem").allTextContents();
    assert.match(key, /^API keySent only to api\.notes\.example\.The agent saysWay 1This goes to <b>/);
    assert.match(signIn, /^Notes account.*You sign in at auth\.notes\.example.*The agent saysWay 2/);
    await inspect(page, "planned");
    const showsCancelled = () => document.querySelector(".card .step button")?.textContent === "Cancelled";
    await Promise.all([page.waitForFunction(showsCancelled), button(card, "Cancel").click()]);
    assert.equal((await answer).errorCode, "SETUP_CANCELLED");
  });

  it("asks to reconnect for scopes that an update added", async (t) => {
    const { page, card, answer, installNotes, newAgent } = await waitingCall(t);
    await answerConsent(await openConsent(button(card, "Sign in")));
    await answer;
    await installNotes((manifest) => manifest.network.secrets[0].oauth.scopes.push("notes.write"));
    const agent = await newAgent();
    const { setup } = (await agent.use("ghost_info", { ghost_id: "notes" })).ghost;
    const { ref, action } = setup.reauthSuggest.requirement;
    const step = {
      id: "a",
      requirement_refs: [ref],
      title: "Allow writing",
      description: "So that I can save the plan.",
      action_id: action.id,
    };
    const setup_plan = { assessment_revision: setup.revision, steps: [step] };
    const again = agent.use("ghost_call", { ghost_id: "notes", tool: "list_notes", setup_plan });
    await card.getByText("needs more access").waitFor();
    await inspect(page, "reauth");
    await answerConsent(await openConsent(button(card, "Reconnect")));
    assert.equal((await again).ok, true);
  });
});
