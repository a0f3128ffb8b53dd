import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { binary, startServer } from "./process.js";

/** Stands in for every service outside this machine, behind a proxy that ends TLS for any host name. */
export async function startOutside(dir) {
  const routes = new Map();
  const requests = [];
  const backend = createServer(async (incoming, response) => {
    const url = new URL(incoming.url, `https://${incoming.headers.host}`);
    const route = `${incoming.method} ${url.hostname}${url.pathname}`;
    const request = { route, query: url.searchParams, headers: incoming.headers, body: await text(incoming) };
    requests.push(request);
    const answer = routes.get(route) ?? (() => ({ status: 404, json: { message: "Not Found" } }));
    const { status = 200, headers, json, body = JSON.stringify(json) } = await answer(request);
    response.writeHead(status, { "Content-Type": "application/json", ...headers }).end(body);
  });
  await once(backend.listen(0, "127.0.0.1"), "listening");

  const caFile = join(dir, "ca.pem");
  const args = ["-backend", `http://127.0.0.1:${backend.address().port}`, "-ca", caFile];
  const proxy = await startServer(binary("TLSPROXY_BIN"), args, {}).catch((error) => {
    backend.close();
    throw error;
  });
  return {
    proxyUrl: proxy.line,
    caFile,
    requests,
    /** Answers a route such as "GET api.example.com/items" with `{status, headers, json or body}`, or a function to it. */
    on(route, answer) {
      routes.set(route, typeof answer === "function" ? answer : () => answer);
    },
    requestsTo: (route) => requests.filter((request) => request.route === route),
    async stop() {
      await proxy.stop();
      backend.close().closeAllConnections();
    },
  };
}
