// The chat's own server. It stands in for an agent: a message is "<plugin> <tool> [JSON arguments]".
// The agent's token stays here; the page gets only a link that signs its card in.
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";

const { PLUGHOST_URL = "http://127.0.0.1:7466", AGENT_TOKEN, CARD_LINK, PORT = "7480" } = process.env;
if (!AGENT_TOKEN || !CARD_LINK) throw new Error("Set AGENT_TOKEN and CARD_LINK, as docs/reference/embedding.md shows.");

/** Far above any message that a person types. */
const longestMessage = 64 * 1024;

const host = new URL(PLUGHOST_URL).origin;
const policy = [
  "default-src 'none'",
  `script-src 'self' ${host}/card.js`,
  `connect-src ${host} ${host.replace(/^http/, "ws")} 'self'`,
  "style-src 'self'",
  "img-src 'self' data:",
  "frame-ancestors 'none'",
  "require-trusted-types-for 'script'",
].join("; ");

const files = new Map([
  ["/", { name: "index.html", type: "text/html" }],
  ["/chat.js", { name: "chat.js", type: "text/javascript" }],
  ["/chat.css", { name: "chat.css", type: "text/css" }],
]);

/** @param {string} message */
async function callTool(message) {
  const [plugin, tool, ...rest] = message.trim().split(" ");
  const response = await fetch(`${host}/v1/calls`, {
    method: "POST",
    headers: { Authorization: `Bearer ${AGENT_TOKEN}` },
    body: JSON.stringify({ ghost_id: plugin, tool, args: JSON.parse(rest.join(" ") || "{}") }),
  });
  const answer = await response.json();
  return answer.ok ? JSON.stringify(answer.result) : answer.message;
}

let origin = "";

const server = createServer(async (request, response) => {
  const file = files.get(request.url ?? "");
  if (file) {
    const text = await readFile(new URL(file.name, import.meta.url), "utf8");
    response.writeHead(200, { "Content-Type": `${file.type}; charset=utf-8`, "Content-Security-Policy": policy });
    return response.end(text.replace("PLUGHOST_URL", host));
  }
  if (request.url !== "/message") return response.writeHead(404).end();
  // Any site can post to loopback, and this route spends the agent's token.
  if (request.headers.origin !== origin) return response.writeHead(403).end();
  if (!(Number(request.headers["content-length"]) <= longestMessage))
    return response.writeHead(413).end("That is too long.");
  const reply = await request
    .setEncoding("utf8")
    .toArray()
    .then((parts) => callTool(parts.join("")))
    .catch(String);
  response.writeHead(200, { "Content-Type": "text/plain; charset=utf-8" }).end(reply);
});

server.listen(Number(PORT), "127.0.0.1", () => {
  origin = `http://127.0.0.1:${/** @type {import("node:net").AddressInfo} */ (server.address()).port}`;
  console.log(`${origin}/#${new URLSearchParams({ link: CARD_LINK })}`);
});
