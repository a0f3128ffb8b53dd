import { button } from "./browser.js";
import { binary, startServer } from "./process.js";

/** The stand-in OpenID provider, with the environment that makes a host use it. */
export async function startProvider() {
  const { line, stop } = await startServer(binary("IDP_BIN"), [], {});
  return { env: JSON.parse(line), stop };
}

/** Goes from a signed-out page through the provider, which then sends the browser back. */
export async function signInAs(page, email) {
  await button(page, "Sign in").click();
  await page.getByLabel("Email").fill(email);
  await button(page, "Continue").click();
}
