import assert from "node:assert/strict";
import { mkdir, readFile, realpath, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { describe, it } from "node:test";
import { button, inspect, needsBrowser, region } from "./support/browser.js";
import { openWorkshop } from "./support/workshop.js";

async function answer(card, choice) {
  await button(card, choice).click();
  await card.waitFor({ state: "detached" });
}

/** Calls echo with arguments that are sent as they are written. */
async function echoRaw(host, args) {
  const headers = { Authorization: `Bearer ${await host.ownerToken()}`, "Content-Type": "application/json" };
  const body = `{"ghost_id":"workshop","tool":"echo","args":${args}}`;
  return (await fetch(`${host.url}/v1/calls`, { method: "POST", headers, body })).json();
}

describe("question cards", needsBrowser(), () => {
  it("takes each answer to a tool approval, and revokes the lasting one", async (t) => {
    const { host, page, card, call, askFirst } = await openWorkshop(t, { path: "/settings/access" });
    await askFirst();
    const session = { session_id: (await host.api("POST", "/v1/sessions", {})).id };
    const outcomeOf = async (choice, more) => (await Promise.all([call("echo", {}, more), answer(card, choice)]))[0];

    assert.equal((await outcomeOf("Deny")).errorCode, "TOOL_DENIED");
    assert.equal((await outcomeOf("Allow once")).ok, true);
    assert.equal((await outcomeOf("This session", session)).ok, true);
    assert.equal((await call("echo", {}, session)).ok, true);
    assert.equal((await outcomeOf("Always")).ok, true);

    const lasting = region(page, "Lasting approvals");
    await lasting.getByText("Workshop runs this tool without asking").waitFor();
    await inspect(page, "access");
    await button(lasting, "Revoke").click();
    await lasting.getByText("None yet.").waitFor();
    assert.deepEqual((await host.api("GET", "/v1/grants")).grants, []);
  });

  it("shows all of the arguments as they will be read, and says when they are cut", async (t) => {
    const { host, page, card, askFirst } = await openWorkshop(t);
    await askFirst();
    const shown = region(card, "Arguments");
    const first = echoRaw(
      host,
      `{"id":9007199254740993,"__proto__":{"run":"\\u0072m"},"file":"a\u202egnp.exe\u{e0041}","1":[ ],"say":"<b>{,}\\"</b>"}`,
    );
    assert.deepEqual((await shown.textContent()).split("\n"), [
      "{",
      '  "id": 9007199254740993,',
      '  "__proto__": {',
      '    "run": "rm"',
      "  },",
      '  "file": "a\\u202egnp.exe\\udb40\\udc41",',
      '  "1": [],',
      '  "say": "<b>{,}\\"</b>"',
      "}",
    ]);
    await card.getByText("invisible characters").waitFor();
    await inspect(page, "approval");
    await Promise.all([first, answer(card, "Deny")]);

    const second = echoRaw(host, JSON.stringify({ lines: Array(3000).fill("word ".repeat(20)) }));
    await card.getByText("Only the first 256 KiB").waitFor();
    await shown.press("End");
    await page.waitForFunction(() => document.querySelector(".arguments").scrollTop > 0);
    await button(card, "Deny").click();
    assert.equal((await second).errorCode, "TOOL_DENIED");
  });

  it("takes no click that was on its way when a card appeared or replaced another", async (t) => {
    const { host, page, card, call, askFirst } = await openWorkshop(t, { reducedMotion: "reduce" });
    await askFirst();
    const answers = [];
    page.on(
      "request",
      (request) => request.url().endsWith("/resolve") && answers.push(request.postDataJSON().actionId),
    );
    async function clickAtOnce() {
      const { x, y } = await button(card, "Always").boundingBox();
      await page.mouse.dblclick(x + 10, y + 10);
    }
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);

    const first = call("echo", { n: 1 });
    await card.waitFor();
    const second = call("echo", { n: 2 });
    await page.getByText("Card 1 of 2").waitFor();
    await clickAtOnce();
    await page.clock.runFor(2000);
    await button(card, "Deny").click();
    await card.getByText('"n": 2').waitFor();
    await clickAtOnce();
    await page.clock.resume();
    await button(card, "Allow once").click();
    assert.deepEqual([(await first).ok, (await second).ok, answers], [false, true, ["deny", "once"]]);
    assert.deepEqual((await host.api("GET", "/v1/grants")).grants, []);
  });

  it("approves a session at the link that its agent was given", async (t) => {
    const { host, page, card, call, askFirst } = await openWorkshop(t);
    await askFirst();
    const session = { session_id: (await host.api("POST", "/v1/sessions", { surface: "headless" })).id };
    const { approvalUrl } = await call("echo", {}, session);
    await page.goto(approvalUrl);
    await card.getByText("No call is waiting").waitFor();
    assert.deepEqual(await card.getByRole("button").allTextContents(), ["Deny", "Always", "This session"]);
    await answer(card, "This session");
    assert.equal(page.url(), `${host.url}/plugins/workshop`);
    assert.equal((await call("echo", {}, session)).ok, true);
    await page.goto(approvalUrl);
    await page.getByText("needs no approval now").waitFor();
  });

  it("shows a plugin's question as the plugin's", async (t) => {
    const { page, card, send } = await openWorkshop(t);
    const reply = send({
      type: "confirm-request",
      body: "Delete <b>12</b> drafts?",
      confirmText: "Delete",
      cancelText: "Keep",
      danger: true,
    });
    assert.equal(await card.getByRole("figure").textContent(), "Workshop saysDelete <b>12</b> drafts?");
    await button(card, "Keep").waitFor();
    await inspect(page, "confirm");
    await button(card, "Delete").click();
    assert.equal((await reply).confirmed, true);
  });

  it("picks a folder by browsing, after refusing a typed one", async (t) => {
    const { home, page, card, send } = await openWorkshop(t);
    for (const name of ["drafts", "photos", "reports"]) await mkdir(join(home, "work", name), { recursive: true });
    await writeFile(join(home, "work/photos/list.txt"), "x");
    const reply = send({ type: "pick-request", mode: "directory", title: "Where are the photos?", deposit: true });
    await button(card, "work").waitFor();
    await card.getByLabel("Folder", { exact: true }).fill("/no/such/folder");
    await button(card, "Choose this folder").click();
    await card.getByRole("alert").waitFor();

    await button(card, "work").click();
    await button(card, "photos").waitFor();
    await inspect(page, "pick");
    await button(card, "photos").press("Enter");
    await card.getByText("No folders in here").waitFor();
    await button(card, "Choose this folder").click();
    assert.equal((await reply).name, "photos");
  });

  it("names the folder or file that an agent or plugin wants", async (t) => {
    const { home, host, page, card, newAgent } = await openWorkshop(t);
    const [project, elsewhere] = ["project", "else\u202ewhere"].map((name) => join(home, name));
    for (const folder of [project, elsewhere]) await mkdir(folder);
    const picture = join(elsewhere, "icon.png");
    await writeFile(picture, await readFile(join(import.meta.dirname, "../../examples/hello/icon.png")));
    const shown = (await realpath(elsewhere)).replace("\u202e", "\\u202e");
    const agent = await newAgent();
    for (const [input, words] of [
      [{ attachments: [picture] }, "hand these files to Workshop"],
      [{ dir: elsewhere }, "read and upload everything"],
      [{ save_dir: elsewhere }, "save new files"],
    ]) {
      const reply = agent.use("ghost_call", { ghost_id: "workshop", tool: "echo", ...input });
      await card.getByText(words).waitFor();
      await card.getByText(shown).waitFor();
      await answer(card, "Deny");
      assert.equal((await reply).ok, false);
    }

    const headers = {
      Authorization: `Bearer ${await host.cli("token", "create", "--role", "agent")}`,
      "Content-Type": "application/json",
    };
    const post = async (path, body) =>
      (await fetch(host.url + path, { method: "POST", headers, body: JSON.stringify(body) })).json();
    const session_id = (await post("/v1/sessions", { workdir: project })).id;
    const args = { type: "fs-request", op: "write", root: "workdir", path: "note.txt", content: "written" };
    const reply = post("/v1/calls", { ghost_id: "workshop", tool: "send", args, session_id });
    await card.getByText("May agents work in this folder?").waitFor();
    await inspect(page, "root");
    await button(card, "Allow").click();
    await card.getByText("May Workshop write here?").waitFor();
    await button(card, "Allow").click();
    await reply;
    assert.equal(await readFile(join(project, "note.txt"), "utf8"), "written");
  });
});
