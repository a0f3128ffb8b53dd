import { createHash, randomUUID } from "node:crypto";

/** Adds an OAuth provider with a consent page to the outside. It insists on PKCE, and takes each code once. */
export function addProvider(outside, { authorize, token, identity }) {
  const pendingCodes = new Map();
  const accountsByToken = new Map();
  const provider = {
    /** Who signs in next. */
    account: "ada@example.com",
    /** Every code and token that was handed out. */
    secrets: [],
    lastAccessToken: undefined,
    accountOf: (request) => accountsByToken.get(request.headers.authorization?.replace("Bearer ", "")),
    revokeAll: () => accountsByToken.clear(),
  };

  function newSecret(kind) {
    provider.secrets.push(`${kind}-${randomUUID()}`);
    return provider.secrets.at(-1);
  }

  function issueToken(account, kind) {
    const value = newSecret(kind);
    accountsByToken.set(value, account);
    return value;
  }

  function redeemCode(form) {
    const asked = pendingCodes.get(form.get("code"));
    pendingCodes.delete(form.get("code"));
    const challenge = createHash("sha256")
      .update(`${form.get("code_verifier")}`)
      .digest("base64url");
    return asked?.get("code_challenge") === challenge && asked.get("redirect_uri") === form.get("redirect_uri");
  }

  outside.on(`GET ${authorize}`, ({ query }) => {
    const code = newSecret("code");
    pendingCodes.set(code, query);
    const link = (answer, label) =>
      `<a href="${query.get("redirect_uri")}?${new URLSearchParams({ ...answer, state: query.get("state") })}">${label}</a>`;
    return {
      headers: { "Content-Type": "text/html" },
      body: `${link({ code }, "Allow")} ${link({ error: "access_denied" }, "Deny")}`,
    };
  });

  outside.on(`POST ${token}`, ({ body }) => {
    const form = new URLSearchParams(body);
    const renewing = form.get("grant_type") === "refresh_token";
    const account = renewing ? accountsByToken.get(form.get("refresh_token")) : redeemCode(form) && provider.account;
    if (!account) return { status: 400, json: { error: "invalid_grant" } };
    provider.lastAccessToken = issueToken(account, "access");
    const tokens = { access_token: provider.lastAccessToken, refresh_token: issueToken(account, "refresh") };
    return { json: { ...tokens, token_type: "Bearer", expires_in: 3600 } };
  });

  outside.on(`GET ${identity}`, (request) => ({ json: { email: provider.accountOf(request) } }));
  return provider;
}

/** Clicks a button that starts a sign-in, and resolves to the tab that opens, once it shows the consent page. */
export async function openConsent(button) {
  const [tab] = await Promise.all([button.page().context().waitForEvent("page"), button.click()]);
  await tab.getByRole("link", { name: "Allow" }).waitFor();
  return tab;
}

export async function answerConsent(tab, answer = "Allow") {
  await tab.getByRole("link", { name: answer }).click();
  await tab.waitForURL((url) => url.protocol === "http:");
  await tab.close();
}
