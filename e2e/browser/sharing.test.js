import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { button, cardOn, confirm, inspect, needsBrowser, region } from "./support/browser.js";
import { addNotesService, notesKey } from "./support/notes.js";
import { openConsent } from "./support/provider.js";
import { signInAs } from "./support/team.js";
import { startWorld } from "./support/world.js";

const heading = (page, name) => page.getByRole("heading", { name, exact: true }).waitFor();

describe("a team's credentials", needsBrowser(), () => {
  it("are shared by an administrator, whose sign-in and links are nobody else's", async (t) => {
    const { host, outside, installNotes, openConsoleAs, newPage } = await startWorld(t, { team: true });
    addNotesService(outside);
    await installNotes((manifest) => manifest.network.secrets.push(notesKey()));
    const path = "/plugins/notes/credentials";
    const admin = await openConsoleAs("ada@example.com", { admin: true, path });
    const bob = await openConsoleAs("bob@example.com", { path });
    await button(bob, "Connect").waitFor();
    assert.equal(await region(bob, "Shared with the team").count(), 0);

    const shared = region(admin, "Shared with the team");
    await button(shared, "Add").click();
    await shared.getByLabel("API key").fill("made-up-team-key-1234");
    await button(shared, "Save").click();
    await shared.getByText("···1234").waitFor();
    await bob.getByText("Provided by the team").waitFor();

    const consent = await openConsent(button(shared, "Connect"));
    const redirect = await consent.getByRole("link", { name: "Allow" }).getAttribute("href");
    const bobsTab = await bob.context().newPage();
    await bobsTab.goto(redirect);
    await heading(bobsTab, "This sign-in is someone else's");
    await inspect(bobsTab, "others-sign-in");
    const signedOut = await newPage();
    await signedOut.goto(redirect);
    await signInAs(signedOut, "ada@example.com");
    await heading(signedOut, "Connected");
    assert.equal(signedOut.url(), `${host.url}/connected`);
    await shared.getByRole("listitem").filter({ hasText: "ada@example.com" }).waitFor();
    await bob.getByText("Provided by the team").nth(1).waitFor();
    assert.doesNotMatch(await bob.getByRole("main").textContent(), /1234|ada@/);
    await inspect(admin, "shared-admin");
    await inspect(bob, "shared-member");

    await button(shared, "Clear").click();
    await confirm(admin, "Clear");
    await button(bob, "Add").waitFor();

    await admin.goto(`${host.url}/plugins/notes/policy`);
    const hosts = region(admin, "Other hosts for the team");
    const teamsHosts = async () => (await host.api("GET", "/v1/grants?shared=true")).grants.map((g) => g.subject);
    await hosts.getByLabel("Host", { exact: true }).fill("cdn.notes.example");
    await button(hosts, "Add").click();
    await hosts.getByText("cdn.notes.example").waitFor();
    assert.deepEqual(await teamsHosts(), ["cdn.notes.example"]);
    await inspect(admin, "shared-hosts");
    await hosts.getByRole("button", { name: "Revoke" }).click();
    await hosts.getByText("cdn.notes.example").waitFor({ state: "detached" });
    assert.deepEqual(await teamsHosts(), []);

    const { members } = await host.api("GET", "/v1/members");
    await bobsTab.goto(`${host.url}/setup/notes?for=${members.find(({ admin }) => admin).id}`);
    await heading(bobsTab, "This link is someone else's");
    await inspect(bobsTab, "others-link");
    assert.equal(await cardOn(bob).count(), 0);
  });
});
