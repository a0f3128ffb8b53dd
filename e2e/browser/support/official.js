import assert from "node:assert/strict";
import { button, cardOn } from "./browser.js";
import { answerConsent, openConsent } from "./provider.js";
import { pastedKey, signInAt } from "./scenario.js";

const signInAtGoogle = signInAt({
  authorize: "accounts.google.com/o/oauth2/v2/auth",
  token: "oauth2.googleapis.com/token",
  identity: "www.googleapis.com/oauth2/v3/userinfo",
});

const bearer = (user) => ["authorization", `Bearer ${user.bearer()}`];

/** The four Google plugins share one page. Its button asks for a card, and the card starts the sign-in. */
const google = {
  credential: signInAtGoogle,
  hasCard: true,
  destination: "accounts.google.com",
  header: bearer,
  async onPage({ page, frame }) {
    await frame.locator("#connect").click();
    await answerConsent(await openConsent(button(cardOn(page), "Sign in")));
    await frame.locator("#accounts").getByText("ada@example.com").waitFor();
  },
};

const gitlabHost = "git.example.com";

/**
 * The official plugins that have tools and need no Node, but for cindy-art, each with an example call in the terms
 * of `testMainJob`. `onPage` gives the credential on the plugin's own page, and
 * `header` is where a request must then carry it.
 */
export const official = {
  "cindy-mermaid": { tool: "prepare_mermaid", args: { source: "graph TD\nA → B" }, marker: "A --> B" },

  "world-bank-open-data": {
    tool: "world_bank_data",
    args: { countries: ["US"], indicator: "gdp" },
    route: "GET api.worldbank.org/v2/country/US/indicator/NY.GDP.MKTP.CD",
    reply: [{ page: 1, pages: 1, total: 1 }, [{ country: { id: "US", value: "Stand-in" }, date: "2024", value: 2918 }]],
    marker: "2918",
  },

  "cindy-web-search": {
    tool: "search_web",
    args: { query: "go", provider: "brave" },
    route: "GET api.search.brave.com/res/v1/web/search",
    reply: { web: { results: [{ title: "All about Go", url: "https://go.example/", description: "A language." }] } },
    marker: "All about Go",
    credential: pastedKey,
    header: (user) => ["x-subscription-token", user.bearer()],
    async onPage({ frame, user }) {
      const brave = frame.locator('[data-key="brave_api_key"]');
      await brave.locator("input").fill(user.bearer());
      await brave.locator(".save").click();
      await brave.locator(`input[placeholder*="${user.bearer().slice(-4)}"]`).waitFor();
    },
  },

  "cindy-github": {
    tool: "call_tool",
    args: { name: "get_current_user", args: {} },
    route: "GET api.github.com/user",
    reply: { login: "octo-ada" },
    marker: "octo-ada",
    hasCard: true,
    credential: pastedKey,
    header: bearer,
    async onPage({ frame, user, outside }) {
      await frame.locator("#token").fill(user.bearer());
      await frame.locator("#save").click();
      await frame.locator("#fallback-account").getByText(user.bearer().slice(-4)).waitFor();
      // The page shows nothing of a success, so a refusal proves that the script's answer arrives.
      outside.on(this.route, { status: 503, json: { message: "the stand-in is resting" } });
      await frame.locator("#test").click();
      await frame.locator("#status").getByText("the stand-in is resting").waitFor();
      outside.on(this.route, { json: this.reply });
      await frame.locator("#test").click();
      await frame.locator("#status:empty").waitFor({ state: "attached" });
      assert.equal(outside.requestsTo(this.route).length, 2);
    },
  },

  "cindy-gitlab": {
    tool: "call_tool",
    args: { name: "get_current_user", args: {} },
    route: `GET ${gitlabHost}/api/v4/user`,
    reply: { username: "lab-ada" },
    marker: "lab-ada",
    hasCard: true,
    credential() {
      const key = pastedKey();
      async function give(page) {
        await button(cardOn(page), "Manage connections").click();
        await page.getByLabel("Host and port").fill(gitlabHost);
        await page.getByLabel("Token", { exact: true }).fill(key.bearer());
        await button(page, "Save connection").click();
      }
      return { ...key, give };
    },
    header: (user) => ["private-token", user.bearer()],
    async onPage({ page, frame, user }) {
      await frame.locator("#host").fill(gitlabHost);
      await frame.locator("#token").fill(user.bearer());
      await frame.locator("#add").click();
      await cardOn(page).filter({ hasText: gitlabHost }).locator(".button.primary").click();
      // The page tests a new connection by itself, and shows the name when the script has answered.
      await frame.locator("#list").getByText("@lab-ada").waitFor();
    },
  },

  "cindy-notion": {
    tool: "notion_search",
    args: { query: "plan" },
    route: "POST api.notion.com/v1/search",
    reply: { object: "list", results: [{ object: "page", id: "page-of-plans", properties: {} }], has_more: false },
    marker: "page-of-plans",
    credential: pastedKey,
    hasCard: true,
    destination: "api.notion.com",
    header: bearer,
    async onPage({ frame, user, outside }) {
      outside.on("GET api.notion.com/v1/users/me", { json: { id: "b1", bot: { workspace_name: "Ada's plans" } } });
      await frame.locator("#step-token .step-head").click();
      await frame.locator("#token").fill(user.bearer());
      await frame.locator("#save").click();
      await frame.locator("#connection-row").getByText("Ada's plans").waitFor();
    },
  },

  "google-gmail": {
    ...google,
    tool: "gmail",
    args: { action: "draft", to: "a@example.com", subject: "Hi", body_text: "x" },
    route: "POST gmail.googleapis.com/gmail/v1/users/me/drafts",
    reply: { id: "draft-of-hi", message: { id: "m1", threadId: "t1" } },
    marker: "draft-of-hi",
  },

  "google-calendar": {
    ...google,
    tool: "google_calendar",
    args: { action: "list_events" },
    route: "GET www.googleapis.com/calendar/v3/calendars/primary/events",
    reply: {
      items: [
        {
          id: "e1",
          summary: "Tea with Ada",
          start: { dateTime: "2026-03-02T15:00:00Z" },
          end: { dateTime: "2026-03-02T16:00:00Z" },
        },
      ],
    },
    marker: "Tea with Ada",
  },

  "google-drive": {
    ...google,
    tool: "google_drive",
    args: { action: "list_folder" },
    route: "GET www.googleapis.com/drive/v3/files",
    reply: { files: [{ id: "f1", name: "Notes on the engine", mimeType: "text/plain" }] },
    marker: "Notes on the engine",
  },

  "google-sheets": {
    ...google,
    tool: "google_sheets",
    args: { action: "read_range", spreadsheet_id: "S1", range: "A1:B2" },
    route: "GET sheets.googleapis.com/v4/spreadsheets/S1/values/A1%3AB2",
    reply: { range: "A1:B2", values: [["first cell", 1]] },
    marker: "first cell",
  },

  "x-manager": {
    tool: "x_search",
    args: { query: "golang" },
    route: "POST api.x.ai/v1/responses",
    reply: { output_text: "Gophers are talking.", citations: ["https://x.com/ada/status/1"] },
    marker: "Gophers are talking.",
    credential: pastedKey,
    hasCard: true,
    header: bearer,
    async onPage({ frame, user }) {
      await frame.locator("#key-input").fill(user.bearer());
      await frame.locator("#key-save").click();
      await frame.locator("#key-pill").getByText(user.bearer().slice(-4)).waitFor();
    },
  },
};
