import assert from "node:assert/strict";
import { describe, it } from "node:test";
import { button, cardOn, inspect, needsBrowser, region, untilLive } from "./support/browser.js";
import { openWorkshop } from "./support/workshop.js";

describe("a viewer", needsBrowser(), () => {
  it("sees what waits and where to finish it, and asks for nothing else", async (t) => {
    const { host, newPage, installExample, call, askFirst, card: ownersCard } = await openWorkshop(t);
    await installExample("hello");
    await askFirst();
    const link = async (role) => new URL((await host.api("POST", "/v1/sign-in-links", { role })).url);
    const page = await newPage();
    const refused = [];
    page.on("response", (response) => response.status() >= 400 && refused.push(response.url()));
    await page.goto(`${host.url}/setup/hello${(await link("viewer")).hash}`);
    await untilLive(page);
    await page.getByText("Nothing is waiting.").waitFor();

    const approval = call("echo", { note: "for the owner only" });
    await region(page, "Workshop needs your approval").waitFor();
    const setup = call("greet", {}, { ghost_id: "hello" });
    await region(page, "Hello setup").getByText("Demo key").waitFor();
    await region(page, "Plugins").getByText("Needs setup").waitFor();
    assert.equal(await cardOn(page).getByText("signed in as the owner").count(), 2);
    assert.equal(await page.getByRole("main").locator("a, button, input").count(), 0);
    assert.doesNotMatch(await page.content(), /for the owner only/);
    await inspect(page, "viewer");

    await button(ownersCard, "Deny").click();
    await host.api("PUT", "/v1/plugins/hello/secrets/demo_key", { value: "anything" });
    await Promise.all([approval, setup]);
    await page.getByText("Nothing is waiting.").waitFor();
    await host.api("POST", "/v1/plugins/hello/disable");
    await region(page, "Plugins").getByText("Disabled").waitFor();
    await Promise.all([
      page.waitForResponse("**/v1/interactions"),
      page.evaluate(() => dispatchEvent(new Event("focus"))),
    ]);
    await button(page, "Sign out").click();
    await page.getByText("plughost open", { exact: true }).waitFor();

    // An owner's link turns a viewer's browser into a console, and revokes the viewer's token.
    await page.goto(`${host.url}/settings/access${(await link("viewer")).hash}`);
    await untilLive(page);
    const viewerToken = (await host.api("GET", "/v1/tokens")).tokens.at(-1);
    await Promise.all([
      page.waitForResponse(`**/v1/tokens/${viewerToken.id}`),
      page.goto(`${host.url}/settings/access${(await link("owner")).hash}`),
    ]);
    await region(page, "Approved folders").waitFor();
    assert.deepEqual(refused, []);
  });
});
