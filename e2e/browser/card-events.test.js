import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { button, cardOn, needsBrowser, untilLive, untilTitle } from "./support/browser.js";
import { startWorld } from "./support/world.js";

function cardAt(revision, fields = {}, link = undefined) {
  const field = { id: "value", type: "secret", label: "Key", required: true, maxLength: 4096, externalLink: link };
  const step = {
    id: "step",
    groupId: "group",
    groupMode: "any_of",
    title: "Key",
    description: "",
    phase: "pending",
    state: "missing",
    destination: { hosts: [], nativeCode: true },
    action: { id: "action", kind: "inline_form", form: { fields: [field] } },
  };
  const ghost = { id: "notes", name: "Notes" };
  return {
    kind: "plugin_setup",
    requestId: "r",
    revision,
    ghost,
    waiting: true,
    intro: `Revision ${revision}`,
    steps: [step],
    ...fields,
  };
}

/** A console whose events come from the test, in orders and shapes that a host does not give on demand. */
async function scriptedConsole(t, interactions) {
  const { host, newPage } = await startWorld(t);
  const page = await newPage();
  let socket;
  const send = (type, data) => socket.send(JSON.stringify({ type, data }));
  await page.routeWebSocket("**/v1/events", (opened) => {
    socket = opened;
    send("snapshot", { interactions });
  });
  await page.goto(await host.cli("open", "--print"));
  await untilLive(page);
  return { page, card: cardOn(page), send };
}

describe("the card's handling of events", needsBrowser(), () => {
  it("clears the input on a new revision, and ignores an old one", async (t) => {
    const { page, card, send } = await scriptedConsole(t, [cardAt(2)]);
    await card.locator("input").fill("typed");
    send("interaction.update", cardAt(1));
    send("an.unknown.event", {});
    send("interaction.request", cardAt(1, { requestId: "later" }));
    await untilTitle(page, "(2) plughost");
    assert.match(await card.textContent(), /Revision 2/);
    assert.equal(await card.locator("input").inputValue(), "typed");

    send("interaction.update", cardAt(3));
    await card.getByText("Revision 3").waitFor();
    assert.equal(await card.locator("input").inputValue(), "");
  });

  it("adopts the card that comes with a stale revision, and drops the input on cancel", async (t) => {
    const { page, card } = await scriptedConsole(t, [cardAt(1)]);
    const revisionsSent = [];
    await page.route("**/resolve", (route) => {
      revisionsSent.push(route.request().postDataJSON().expectedRevision);
      const json = { ok: false, errorCode: "STALE_REVISION", message: "stale", interaction: cardAt(5) };
      return route.fulfill({ status: 409, json });
    });
    await button(card, "Cancel").click();
    await card.getByText("Revision 5").waitFor();
    await card.getByText("The card had just changed").waitFor();

    await card.locator("input").fill("typed");
    await Promise.all([page.waitForResponse("**/resolve"), button(card, "Cancel").click()]);
    assert.equal(await card.locator("input").inputValue(), "");
    assert.deepEqual(revisionsSent, [1, 5]);
  });

  it("asks for the cards again when the window regains focus", async (t) => {
    const { page, card } = await scriptedConsole(t, [cardAt(1)]);
    await page.route("**/v1/interactions", (route) => route.fulfill({ json: { interactions: [cardAt(2)] } }));
    await page.evaluate(() => dispatchEvent(new Event("focus")));
    await card.getByText("Revision 2").waitFor();
  });

  it("puts the destination above the intro, and links only to HTTPS", async (t) => {
    const { card } = await scriptedConsole(t, [cardAt(1, {}, { url: "javascript:alert(1)" })]);
    assert.match(await card.textContent(), /The plugin's own code gets this credential.*Revision 1/);
    assert.equal(await card.getByRole("link").count(), 0);
  });

  it("shows how a card ended until the host dismisses it", async (t) => {
    const { page, card, send } = await scriptedConsole(t, [cardAt(1)]);
    const [step] = cardAt(1).steps;
    const steps = [
      { ...step, phase: "satisfied", state: "satisfied" },
      { ...step, id: "other", phase: "satisfied" },
    ];
    send("interaction.update", cardAt(2, { terminal: true, outcome: "ready", steps }));
    await card.getByText("All set. The call continues.").waitFor();
    assert.deepEqual(await card.getByRole("button", { disabled: true }).allTextContents(), [
      "Done",
      "Not needed",
      "Cancel",
    ]);
    await untilTitle(page, "plughost");
    send("interaction.dismissed", { requestId: "r", reason: "ready" });
    await card.waitFor({ state: "detached" });
  });

  it("shows an unknown kind as a waiting line", async (t) => {
    const { card } = await scriptedConsole(t, [cardAt(1, { kind: "from_the_future" })]);
    assert.equal(await card.textContent(), "NotesWaiting for an answer that this page cannot give.");
  });

  it("draws one card of a thousand, and lets them all go", async (t) => {
    const { page, card, send } = await scriptedConsole(t, []);
    const ids = Array.from({ length: 1000 }, (_, index) => `r${index}`);
    for (const requestId of ids) send("interaction.request", cardAt(1, { requestId }));
    await untilTitle(page, "(1000) plughost");
    await button(page, "Previous card").click();
    await page.getByText("Card 1000 of 1000").waitFor();
    assert.equal(await card.count(), 1);
    for (const requestId of ids) send("interaction.dismissed", { requestId, reason: "ready" });
    await card.waitFor({ state: "detached" });
  });
});
