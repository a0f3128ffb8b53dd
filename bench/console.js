// Times each page of the console in headless Chromium, on a host of the usual size and on one of ten times that.
//
//   PLUGHOST_BIN=bin/plughost TLSPROXY_BIN=bin/tlsproxy node bench/console.js [--runs 3] [--scale 10] [pattern]
import { mkdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { startWorld } from "../e2e/browser/support/world.js";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { runs: { type: "string", default: "3" }, scale: { type: "string", multiple: true, default: ["1", "10"] } },
});
const wanted = new RegExp(positionals[0] ?? "");

/** How long a page is watched after its content shows, for the tasks and requests that follow. */
const afterMs = 150;

const times = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const filling = (bytes, text) => text.repeat(bytes / Buffer.byteLength(text));
const sentence = "先读取仓库的说明文件，再按照议题的标签逐条处理，遇到错误时请查看日志。";
const chapter = `## 处理议题\n\n${sentence}**注意**：调用 \`list_issues\`。\n\n- [文档](https://example.com)\n- 第二步\n\n| 名称 | 含义 |\n|---|---|\n| id | 编号 |\n\n`;
const row = { id: 1234567, title: "修复登录 page", state: "open", labels: ["bug", "ui"], user: { login: "ada" } };

/** The script of a plugin that has much of everything. */
const script = (scale) => `module.exports.onLoad = async () => {
  const rows = Array(${Math.floor((500_000 * scale) / Buffer.byteLength(JSON.stringify(row)))}).fill(${JSON.stringify(row)});
  const text = (text) => ({ content: [{ type: "text", text }] });
  const tools = {
    json: () => ({ rows }),
    prose: () => text("${sentence}".repeat(${Math.floor((500_000 * scale) / Buffer.byteLength(sentence))})),
    text: () => text(JSON.stringify(rows)),
    base64: () => ({ data: "aGVsbG8x".repeat(${62_500 * scale}) }),
    print: () => { for (let n = 0; n < 200; n++) console.log("line " + n + " ${sentence}"); },
  };
  for (let n = 5; n < ${30 * scale}; n++) tools["tool_" + n] = () => n;
  const schema = { type: "object", properties: { query: { type: "string" } } };
  for (const [name, execute] of Object.entries(tools)) {
    await pi.agent.registerTool({ name, description: "${sentence}", risk: "low", schema, execute });
    await pi.commands.register({ id: name, title: "Open " + name, run() {} });
  }
};`;

async function populate({ home, host, outside }, scale) {
  async function write(folder, files) {
    for (const [name, content] of Object.entries(files)) {
      await mkdir(dirname(join(home, folder, name)), { recursive: true });
      await writeFile(join(home, folder, name), typeof content === "string" ? content : JSON.stringify(content));
    }
    return join(home, folder);
  }
  async function install(path) {
    const { review, message } = await host.request("POST", "/v1/plugins", { path });
    if (!review) throw new Error(message);
    await host.api("POST", "/v1/plugins", { path, digest: review.digest, approval: "allow" });
  }
  const page = "<!doctype html><title>page</title><p>A page.";
  const big = (id) =>
    write(id, {
      "manifest.json": {
        ...{ schemaVersion: 1, id, name: id, version: "1.0.0", main: "main.js", ui: { panel: "page.html" } },
        permissions: ["agent.tool.register", "agent.prompt.inject", "ui.panel", "ui.view"],
        net: { domains: times(5 * scale, (n) => `api${n}.example.com`) },
        contributes: {
          skills: ["guide.md"],
          views: [{ id: "board", title: "Board", entry: "page.html" }],
          settings: times(10 * scale, (n) => ({ key: `key${n}`, title: `Setting ${n}`, type: "string" })),
        },
      },
      "main.js": script(scale),
      "page.html": page,
      "guide.md": `---\nname: guide\ndescription: A guide.\n---\n${filling(12_500 * scale, chapter)}`,
    });
  const inject = { header: "X-Api-Key", format: "{value}" };
  const ghost = (id) =>
    write(id, {
      "ghost.json": {
        ...{ schemaVersion: 3, minCindyVersion: "0.1.91", id, name: id, version: "1.0.0", entry: "main.js" },
        ...{ description: sentence, settingsHtml: "page.html" },
        network: { hosts: ["api.example.com"], secrets: [{ key: "key", label: "API key", inject }] },
        tools: times(10, (n) => ({ name: `tool_${n}`, description: sentence })),
      },
      "main.js": "",
      "page.html": page,
    });

  await install(await big("demo.big"));
  await big("demo.offered");
  for (let n = 0; n < 20 * scale; n++) {
    await install(await ghost(`ghost-${n}`));
    await host.api("POST", "/v1/sessions", {});
  }
  for (let n = 0; n < 10 * scale; n++) {
    await host.api("POST", "/v1/tokens", { role: "agent", name: `Agent ${n}` });
    await host.api("POST", "/v1/roots", { path: await write(`projects/${n}`, { "a.txt": "" }) });
  }
  for (let n = 0; n < scale; n++) {
    // One process may print only so fast.
    await host.api("POST", "/v1/plugins/demo.big/reload");
    await call(host, "demo.big", "print");
  }
  for (let n = 0; n < 100 * scale; n++) await call(host, "demo.big", "tool_5");

  const plugins = times(2000 * scale, (n) => ({
    ...{ id: `entry-${n}`, name: `Entry ${n}`, description: sentence, categories: [`kind${n % 12}`] },
    ...(n === 0 && { readmeMarkdown: filling(6000 * scale, chapter) }),
    versions: times(n === 0 ? 5 * scale : 1, (minor) => ({ version: `1.${minor}.0`, changelog: "What is **new**" })),
  }));
  for (const { id, kind } of (await host.api("GET", "/v1/market/providers")).providers) {
    if (kind !== "bundled") await host.api("DELETE", `/v1/market/providers/${id}`);
  }
  outside.on("GET plugins.example.com/catalog.json", { json: { schemaVersion: 2, plugins } });
  await host.api("POST", "/v1/market/providers", { name: "Many", url: "https://plugins.example.com/catalog.json" });
}

const call = (host, ghost_id, tool) => host.api("POST", "/v1/calls", { ghost_id, tool, args: {} });

/** Each has a path, and a selector of its content. With `act`, the time runs from the last key or click of that. */
function cases({ home, host }, scale) {
  const big = "/plugins/demo.big";
  const run = (tool) => async (page) => {
    await page.locator(".tool-filter input").fill(tool);
    // The first tool is open already.
    if (tool !== "json") await page.locator(".tool-head").click();
    await page.locator(".run-row [type=submit]").click();
  };
  async function review(page) {
    await page.locator("main form input").fill(join(home, "demo.offered"));
    await page.keyboard.press("Enter");
  }
  async function search(page) {
    await page.locator(".nav-plugins a").first().waitFor();
    await page.keyboard.press("Control+k");
    await page.locator(".palette input").press("o");
  }
  // These calls wait until the host stops, so the cases that need them come last.
  async function wait(ghost_id, args) {
    const { id } = await host.api("POST", "/v1/sessions", { surface: "interactive" });
    host.request("POST", "/v1/calls", { ghost_id, tool: "tool_0", args, session_id: id }).catch(() => {});
  }
  async function askSetups() {
    // This ends the approval, which would stay in front.
    await host.api("POST", "/v1/plugins/ghost-0/disable");
    await Promise.all(times(3 * scale, (n) => wait(`ghost-${n + 1}`, {})));
  }
  async function askApproval() {
    await host.api("PUT", "/v1/plugins/ghost-0/secrets/key", { value: "anything" });
    await host.api("PATCH", "/v1/plugins/ghost-0/policy", { approval: "ask" });
    await wait("ghost-0", { rows: times(250 * scale, () => row) });
  }
  async function pairViewer(page) {
    await page.evaluate(() => localStorage.clear());
    await page.goto("about:blank");
    await page.goto((await host.api("POST", "/v1/sign-in-links", { role: "viewer" })).url);
    await page.locator(".viewer").waitFor();
  }
  return {
    "first page": ["/", "main h1"],
    plugins: ["/plugins", ".store-list a"],
    review: ["/plugins?install=path", ".review-facts", { act: review }],
    "plugin: tools": [big, ".tool"],
    "run: JSON": [big, ".outcome .copyable", { act: run("json") }],
    "run: JSON as text": [big, ".outcome .copyable", { act: run("text") }],
    "run: Chinese prose": [big, ".outcome .copyable", { act: run("prose") }],
    "run: base64": [big, ".outcome .copyable", { act: run("base64") }],
    "plugin: manual": [`${big}/manual`, ".markdown table"],
    "plugin: credentials": ["/plugins/ghost-1/credentials", "main .action-row"],
    "plugin: settings": [`${big}/settings`, "main .panel input"],
    "plugin: panel": [`${big}/panel`, '.plugin-frame[aria-busy="false"]'],
    "plugin: view": [`${big}/views/board`, '.plugin-frame[aria-busy="false"]'],
    "plugin: policy": [`${big}/policy`, "main li .tag"],
    "plugin: logs": [`${big}/logs`, `.log-line:nth-child(${Math.min(200 * scale, 1000)})`],
    "plugin: versions": [`${big}/versions`, "main .fact"],
    market: ["/market", ".store-card"],
    "market: search": ["/market?q=entry+19", ".store-card"],
    "market: entry": ["/market?id=entry-0", ".store-readme table"],
    "market: updates": ["/market?view=updates", ".store-empty"],
    "market: providers": ["/market?view=providers", "main li.action-row"],
    activity: ["/activity", "time.entry-time"],
    sessions: ["/sessions", ".session"],
    appearance: ["/settings/appearance", ".theme-choice"],
    tokens: ["/settings/tokens", ".removable"],
    phone: ["/settings/phone", "main p.panel"],
    embedding: ["/settings/embedding", "main .panel form"],
    providers: ["/settings/providers", "main section.panel"],
    access: ["/settings/access", "main .rows li"],
    palette: ["/sessions", '[aria-busy="false"] [role=option]:nth-of-type(5)', { act: search }],
    "API reference": ["/docs", ".reference article"],
    "card: approval": ["/sessions", ".arguments", { before: askApproval }],
    "card: many": ["/sessions", ".pager", { before: askSetups }],
    "card: link": ["/setup/ghost-19", ".card input"],
    viewer: ["/", ".viewer .card", { before: pairViewer }],
  };
}

/** Runs in the page. Chromium reports only tasks of 50 ms or more. */
function watch(afterMs) {
  const selector = window === top && window.name;
  let from = 0;
  const tasks = [];
  new PerformanceObserver((list) => tasks.push(...list.getEntries())).observe({ type: "longtask" });
  for (const type of ["click", "keydown"]) addEventListener(type, ({ timeStamp }) => (from = timeStamp), true);
  async function measure() {
    while (!document.querySelector(selector)) await new Promise(requestAnimationFrame);
    // This outlasts the layout and paint of the frame.
    await new Promise((resolve) => setTimeout(resolve));
    const content = performance.now() - from;
    await new Promise((resolve) => setTimeout(resolve, afterMs));
    const since = (entries) =>
      entries.filter(({ startTime, duration }) => startTime + duration > from).sort((a, b) => b.duration - a.duration);
    const requests = since(performance.getEntriesByType("resource")).filter(({ name }) => name.includes("/v1/"));
    const slowest = requests[0] ? `${Math.round(requests[0].duration)} ${new URL(requests[0].name).pathname}` : "";
    return { content, task: since(tasks)[0]?.duration ?? 0, requests: requests.length, slowest };
  }
  window.measured = selector && measure();
}

async function time(page, url, selector, act) {
  // A window's name outlasts a navigation.
  await page.evaluate((name) => (window.name = name), selector);
  await page.goto(url, { waitUntil: "commit" });
  await act?.(page);
  await page.locator(selector).first().waitFor({ state: "attached" });
  return page.evaluate(() => window.measured);
}

const table = new Map();
for (const scale of options.scale.map(Number)) {
  let end;
  const world = await startWorld({ after: (cleanup) => (end = cleanup) });
  try {
    await populate(world, scale);
    const page = await world.openConsole({ viewport: { width: 1280, height: 800 } });
    await page.addInitScript(watch, afterMs);
    for (const [name, [path, selector, { before, act } = {}]] of Object.entries(cases(world, scale))) {
      if (!wanted.test(name)) continue;
      await before?.(page);
      const runs = [];
      while (runs.length < Number(options.runs)) runs.push(await time(page, world.host.url + path, selector, act));
      const { content, task, requests, slowest } = runs.sort((a, b) => a.content - b.content)[runs.length >> 1];
      const figures = { [`${scale}x ms`]: Math.round(content), [`${scale}x task`]: task, [`${scale}x API`]: requests };
      table.set(name, { content, row: { ...table.get(name)?.row, ...figures }, slowest });
    }
  } finally {
    await end();
  }
}
const worstFirst = [...table].sort(([, a], [, b]) => b.content - a.content);
console.log("ms to the content; the longest task in ms, 0 if under 50; requests to the API. Of the median run.");
console.table(Object.fromEntries(worstFirst.map(([name, { row, slowest }]) => [name, { ...row, slowest }])));
