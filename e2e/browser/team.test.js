import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { button, cardOn, confirm, inspect, needsBrowser, untilLive } from "./support/browser.js";
import { signInAs } from "./support/team.js";
import { startWorld } from "./support/world.js";

const link = (page, name) => page.getByRole("link", { name, exact: true });
const heading = (page, name) => page.getByRole("heading", { name, exact: true });

describe("a team's console", needsBrowser(), () => {
  it("lets an administrator invite, promote and remove a member, who is offered nothing that is refused", async (t) => {
    const { host, newPage, openConsoleAs, installNotes, installExample } = await startWorld(t, { team: true });
    await Promise.all([installNotes(), installExample("timer")]);
    const ada = await openConsoleAs("ada@example.com", { admin: true, path: "/sign-in?next=//example.com/" });
    assert.equal(ada.url(), `${host.url}/`);

    const bob = await newPage();
    await bob.goto(`${host.url}/sign-in/callback?code=theirs&state=theirs`);
    await bob.getByText("begun in another browser").waitFor();
    await bob.goto(`${host.url}/setup/notes`);
    await signInAs(bob, "bob@example.com");
    await bob.getByText("bob@example.com is not a member").waitFor();
    await inspect(bob, "team-signed-out");

    await link(ada, "Members").click();
    await ada.getByLabel("Email").fill("bob@example.com");
    await button(ada, "Invite").click();
    await ada.getByText("Has not signed in yet").waitFor();
    await inspect(ada, "team-members");

    const refused = [];
    bob.on("response", (response) => response.status() === 403 && refused.push(response.url()));
    await signInAs(bob, "bob@example.com");
    await button(cardOn(bob), "Cancel").click();
    await ada.getByText("Has not signed in yet").waitFor({ state: "detached" });

    await link(bob, "Get started").click();
    await bob.getByText(`${host.url}/mcp`, { exact: true }).first().waitFor();
    await bob.getByText("The command line and the stdio bridge").click();
    await inspect(bob, "team-member-guide");
    for (const [path, shows] of Object.entries({
      "/plugins?install=file": "What your administrators have installed",
      "/plugins/timer/logs": "Services",
      "/market": "This page is for administrators",
      "/members": "This page is for administrators",
      "/activity?view=log&user=all": "Token created",
      "/settings/access": "Lasting approvals",
      "/settings/tokens": "Expires",
      "/plugins/notes/policy": "Tools",
    })) {
      await bob.goto(host.url + path);
      await bob.getByRole("main").getByText(shows).filter({ visible: true }).first().waitFor();
      assert.equal(await bob.getByRole("switch").count(), 0, path);
      const controls = await bob.locator("a, button").allInnerTexts();
      assert.doesNotMatch(controls.join(), /market|members|install|policy|versions|approve/i, path);
    }
    await untilLive(bob);
    await inspect(bob, "team-member-plugin");

    await button(ada, "Make administrator bob@example.com").click();
    await link(bob, "Market").waitFor();
    await button(ada, "Make member bob@example.com").click();
    await link(bob, "Market").waitFor({ state: "detached" });
    assert.deepEqual(refused, []);

    await button(ada, "Remove bob@example.com").click();
    await confirm(ada, "Remove");
    await heading(bob, "Sign in to plughost").waitFor();
    await ada.goto(`${host.url}/activity?view=log&user=all`);
    await ada.locator(".entry", { hasText: "Member removed" }).getByText("bob@example.com").waitFor();
    await inspect(ada, "team-audit");

    await button(ada, "Sign out").click();
    await confirm(ada, "Sign out");
    await heading(ada, "Sign in to plughost").waitFor();
  });
});
