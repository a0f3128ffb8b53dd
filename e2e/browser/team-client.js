// client_signin_team_test.go runs this against its cluster.
import { it } from "node:test";
import { inspect, launchBrowser, needsBrowser } from "./support/browser.js";
import { allowUseAndRevoke, signingClient } from "./support/signing-client.js";
import { signInAs } from "./support/team.js";

const [url, email, pluginId, clientMetadataUrl] = process.argv.slice(2);

it("a member's MCP client signs in through the team's provider", needsBrowser(), async (t) => {
  const browser = await launchBrowser({ proxyUrl: process.env.HTTPS_PROXY });
  t.after(() => browser.close());
  const clients = {
    "Registered (127.0.0.1)": { name: "Registered" },
    [`Published (${new URL(clientMetadataUrl).host})`]: { clientMetadataUrl },
  };
  for (const [tokenName, identity] of Object.entries(clients)) {
    const signing = await signingClient(t, `${url}/mcp`, identity);
    const page = await browser.newPage({ locale: "en-US" });
    await page.goto(signing.kept.authorizationUrl.href);
    await signInAs(page, email);
    await page.getByText(`You are signed in as ${email}.`).waitFor();
    if (identity.clientMetadataUrl) await inspect(page, "consent-member");
    await allowUseAndRevoke(page, signing, { pluginId, tokenName });
  }
});
