// Calls overlap and /kv has no compare-and-set, so they take turns at the counter.
/** @type {Promise<unknown>} */
let lastTurn = Promise.resolve();

cindy.onHostMessage(async (message) => {
  if (message.type !== "tool-call") return;
  const { callId, args } = message;
  const { name = "world" } = args ?? {};
  if (typeof name !== "string") {
    const problem = { errorCode: "INVALID_ARGUMENT", message: "name must be a string." };
    await cindy.send({ type: "tool-result", callId, ok: false, ...problem });
    return;
  }
  const turn = lastTurn.then(() => greet(name));
  lastTurn = turn.catch(() => {});
  try {
    await cindy.send({ type: "tool-result", callId, ok: true, result: await turn });
  } catch (error) {
    await cindy.send({ type: "tool-result", callId, ok: false, message: String(error) });
  }
});

/** @param {string} name */
async function greet(name) {
  /** @type {{runs?: number}} */
  const stored = await (await askHost("/kv")).json();
  const runs = (stored.runs ?? 0) + 1;
  await askHost("/kv", { method: "PUT", body: JSON.stringify({ ...stored, runs }) });

  /** @type {{key: string, saved: boolean}[]} */
  const secrets = await (await askHost("/secrets")).json();
  return {
    greeting: `Hello, ${name.trim() || "world"}!`,
    runs,
    keySaved: secrets.some((secret) => secret.key === "demo_key" && secret.saved),
    note: "This script can see that a key is saved, but cannot read it.",
  };
}

/**
 * @param {string} path
 * @param {RequestInit} [request]
 */
async function askHost(path, request) {
  const response = await fetch(path, request);
  if (!response.ok) throw new Error(`${path} answered ${response.status}`);
  return response;
}
