import { describe } from "node:test";
import { needsBrowser } from "./support/browser.js";
import { notesProvider, notesRoute } from "./support/notes.js";
import { pastedKey, signInAt, testMainJob } from "./support/scenario.js";

describe("an MCP call to a plugin that needs a key", needsBrowser(), () => {
  testMainJob({
    id: "github",
    install: (world) => world.installExample("github"),
    credential: pastedKey,
    destination: "api.github.com",
    tool: "get_current_user",
    route: "GET api.github.com/user",
    reply: { login: "octocat" },
    marker: "octocat",
  });
});

describe("an MCP call to a plugin that needs a sign-in", needsBrowser(), () => {
  testMainJob({
    id: "notes",
    install: (world) => world.installNotes(),
    credential: signInAt(notesProvider),
    destination: "auth.notes.example",
    tool: "list_notes",
    route: notesRoute,
    reply: { notes: ["groceries"] },
    marker: "groceries",
  });
});
