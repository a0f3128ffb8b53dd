// The script of every test plugin. Its tools let a test act as the plugin, and see what the plugin sees.
const ran = [];
const events = [];

const tools = {
  echo: (args) => args,
  ran: () => ran,
  events: () => events,
  fetch: (args, callId) => cindy.fetch({ callId, ...args }),
  send: (args, callId) => cindy.send({ callId, ...args }),
  async origin({ path, method, body }) {
    const response = await fetch(path, { method, body });
    return { status: response.status, body: await response.text() };
  },
  // Runs a test's own code, with the call's arguments and id in scope.
  run: (args, callId) => new (async () => {}).constructor("args", "callId", args.code)(args, callId),
};

cindy.onHostMessage(async (message) => {
  if (message.type !== "tool-call") {
    events.push(message);
    return;
  }
  const { tool, args, callId } = message;
  if (args.mark) ran.push(args.mark);
  cindy.send({ type: "tool-result", callId, ok: true, result: await tools[tool](args, callId) });
});
