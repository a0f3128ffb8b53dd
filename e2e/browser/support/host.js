import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { binary, startServer } from "./process.js";

/** The built binary, with a data directory and a home of its own under `dir`. */
export class Host {
  url;
  #dataDir;
  #env;
  #runs = [];

  constructor(dir, outside, env) {
    this.#dataDir = join(dir, "data");
    this.#env = {
      PATH: process.env.PATH,
      HOME: dir,
      HTTPS_PROXY: outside.proxyUrl,
      SSL_CERT_FILE: outside.caFile,
      ...env,
    };
  }

  /** Starts the host, again on its old port if it has run before, as a browser's sign-in belongs to an origin. */
  async start(...flags) {
    const addr = this.url ? new URL(this.url).host : "127.0.0.1:0";
    const args = ["serve", "--data-dir", this.#dataDir, "--addr", addr, ...flags];
    const run = await startServer(binary("PLUGHOST_BIN"), args, this.#env);
    this.#runs.push(run);
    this.url ??= run.line.match(/^plughost is ready at (\S+?)\/?$/)[1];
  }

  async stop() {
    await this.#runs.at(-1)?.stop();
  }

  async cli(...args) {
    const command = [...args, "--data-dir", this.#dataDir];
    return (await promisify(execFile)(binary("PLUGHOST_BIN"), command, { env: this.#env })).stdout.trim();
  }

  async ownerToken() {
    return (await readFile(join(this.#dataDir, "owner.token"), "utf8")).trim();
  }

  /** Makes a request as the owner, and resolves to the answer whatever its status. */
  async request(method, path, body) {
    const headers = { Authorization: `Bearer ${await this.ownerToken()}`, "Content-Type": "application/json" };
    return (await fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) })).json();
  }

  /** Makes a request as the owner that has to succeed. */
  async api(method, path, body) {
    const answer = await this.request(method, path, body);
    assert.notEqual(answer.ok, false, `${method} ${path}: ${JSON.stringify(answer)}`);
    return answer;
  }

  log() {
    return this.#runs.map((run) => run.output()).join("");
  }

  /** The content of every file in the data directory, by path. */
  async files() {
    const entries = await readdir(this.#dataDir, { recursive: true, withFileTypes: true });
    const paths = entries.filter((entry) => entry.isFile()).map((entry) => join(entry.parentPath, entry.name));
    return Object.fromEntries(await Promise.all(paths.map(async (path) => [path, await readFile(path, "latin1")])));
  }
}
