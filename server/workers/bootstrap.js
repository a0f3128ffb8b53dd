// Run as `node -e <this> -- <settings> [arguments...]`. It loads one script of a plugin. A worker, unlike its
// children, is offered spawnEntry, whose limits are the format's manners: the sandbox is what confines them all.
(() => {
  const { spawn } = require("node:child_process");
  const { writeSync } = require("node:fs");
  const { createRequire } = require("node:module");
  const { join } = require("node:path");

  const MAX_CHILDREN = 4;
  const MAX_ARGUMENTS = 16;
  const MAX_ARGUMENT_LENGTH = 2048;
  // The host reads a line here for each change in the number of children. The first tells it that Node is up.
  const STATUS_FD = 3;

  const [node, encoded, ...args] = process.argv;
  /** @type {{root: string, script: string, spawnable?: string[], child?: boolean}} */
  const { root, script, spawnable = [], child } = JSON.parse(encoded);
  const nodeOptions = process.execArgv;
  let children = 0;

  /** @param {number} change */
  function countChildren(change) {
    children += change;
    writeSync(STATUS_FD, `${children}\n`);
  }

  /** @param {string} entry @param {unknown} [entryArgs] */
  async function spawnEntry(entry, entryArgs = []) {
    if (spawnable.length === 0) throw new Error("spawnEntry needs node.childSpawn in the manifest");
    if (!spawnable.includes(entry)) throw new Error("spawnEntry takes node.entry or one of node.entries");
    if (
      !Array.isArray(entryArgs) ||
      entryArgs.length > MAX_ARGUMENTS ||
      entryArgs.some((arg) => typeof arg !== "string" || arg.length > MAX_ARGUMENT_LENGTH)
    ) {
      throw new Error(`spawnEntry takes up to ${MAX_ARGUMENTS} strings of up to ${MAX_ARGUMENT_LENGTH} characters`);
    }
    if (children === MAX_CHILDREN) throw new Error(`a worker may have ${MAX_CHILDREN} children at once`);

    const settings = JSON.stringify({ root, script: entry, child: true });
    const started = spawn(node, [...nodeOptions, "--", settings, ...entryArgs]);
    countChildren(1);
    return new Promise((resolve, reject) => {
      started.once("spawn", () => {
        started.once("exit", () => countChildren(-1));
        // Scripts do not expect writing to a child that has gone to fail.
        started.stdin.on("error", () => {});
        resolve(started);
      });
      started.on("error", (/** @type {Error} */ error) => {
        if (started.pid === undefined) countChildren(-1);
        reject(error);
      });
    });
  }

  if (!child) {
    Object.defineProperty(globalThis, "__CINDY_NODE__", { value: Object.freeze({ spawnEntry }) });
    countChildren(0);
  }

  // The script must not see that it was started through -e, which libraries would pass on or mistake for CommonJS.
  const path = join(root, script);
  process.argv = [node, path, ...args];
  process.execArgv = [];
  for (const name of ["require", "module", "exports", "__filename", "__dirname"]) {
    Reflect.deleteProperty(globalThis, name);
  }
  createRequire(path)(path);
})();
