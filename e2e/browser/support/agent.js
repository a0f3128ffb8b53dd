import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";

/** One session of the official MCP client. Every message that it receives is added to `received`. */
export async function connectAgent(host, token, received) {
  const requestInit = { headers: { Authorization: `Bearer ${token}` } };
  const transport = new StreamableHTTPClientTransport(new URL("/mcp", host.url), { requestInit });
  transport.onmessage = (message) => received.push(JSON.stringify(message));
  const client = new Client({ name: "plughost-tests", version: "1" });
  await client.connect(transport);

  async function use(name, input) {
    const { content } = await client.callTool({ name, arguments: input });
    return JSON.parse(content[0].text);
  }

  return {
    use,
    /** Starts a call. The promise's `ended` says whether it has been answered yet. */
    call(pluginId, tool, args = {}) {
      const call = Object.assign(use("ghost_call", { ghost_id: pluginId, tool, args }), { ended: false });
      const end = () => {
        call.ended = true;
      };
      call.then(end, end);
      return call;
    },
    close: () => client.close(),
  };
}
