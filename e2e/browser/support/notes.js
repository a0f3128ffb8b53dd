import { addProvider } from "./provider.js";

export const notesRoute = "GET api.notes.example/notes";

export const notesProvider = {
  authorize: "auth.notes.example/authorize",
  token: "auth.notes.example/token",
  identity: "api.notes.example/me",
};

/** Adds the service behind the notes fixture, which answers only a token that its provider still honours. */
export function addNotesService(outside) {
  const provider = addProvider(outside, notesProvider);
  outside.on(notesRoute, (request) => {
    const owner = provider.accountOf(request);
    return owner ? { json: { owner } } : { status: 401, json: {} };
  });
  return provider;
}

/** A pasted key, to add to the fixture's manifest. */
export function notesKey(fields) {
  const inject = { header: "X-Api-Key", format: "{value}", hosts: ["api.notes.example"] };
  return { key: "api_key", label: "API key", hint: "It is on the Developers page.", inject, ...fields };
}
