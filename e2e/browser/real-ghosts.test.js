import { join } from "node:path";
import { describe } from "node:test";
import { needsBrowser } from "./support/browser.js";
import { pastedKey, signInAt, testMainJob } from "./support/scenario.js";

const checkout = process.env.PLUGHOST_REAL_GHOSTS;
const options = checkout
  ? needsBrowser()
  : { skip: "set $PLUGHOST_REAL_GHOSTS to a checkout of makecindy/cindy-official-plugins" };

describe("the official cindy-notion, unmodified", options, () => {
  testMainJob({
    id: "cindy-notion",
    install: (world) => world.install(join(checkout, "cindy-notion")),
    credential: pastedKey,
    destination: "api.notion.com",
    tool: "notion_search",
    args: { query: "plan" },
    route: "POST api.notion.com/v1/search",
    reply: { object: "list", results: [{ object: "page", id: "page-of-plans", properties: {} }], has_more: false },
    marker: "page-of-plans",
  });
});

describe("the official google-gmail, unmodified", options, () => {
  testMainJob({
    id: "google-gmail",
    install: (world) => world.install(join(checkout, "google-gmail")),
    credential: signInAt({
      authorize: "accounts.google.com/o/oauth2/v2/auth",
      token: "oauth2.googleapis.com/token",
      identity: "www.googleapis.com/oauth2/v3/userinfo",
    }),
    destination: "accounts.google.com",
    tool: "gmail",
    args: { action: "draft", to: "a@example.com", subject: "Hi", body_text: "x" },
    route: "POST gmail.googleapis.com/gmail/v1/users/me/drafts",
    reply: { id: "draft-of-hi", message: { id: "m1", threadId: "t1" } },
    marker: "draft-of-hi",
  });
});
