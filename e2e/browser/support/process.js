import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";

/** The path of a binary that `make test` builds. */
export function binary(variable) {
  const path = process.env[variable];
  if (!path) throw new Error(`$${variable} must name a built binary; make test sets it`);
  return path;
}

/** Starts a server that announces itself with one line on stdout, and resolves once it has. */
export async function startServer(command, args, env) {
  const child = spawn(command, args, { env });
  const closed = once(child, "close");
  let output = "";
  for (const stream of [child.stdout, child.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), closed.then(() => [])]);
  if (line === undefined) throw new Error(`${command} ended before it was ready:\n${output}`);
  return {
    line,
    output: () => output,
    async stop() {
      child.kill();
      await closed;
    },
  };
}
