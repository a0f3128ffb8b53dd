// The little of Node.js that bootstrap.js uses.
declare const process: { argv: string[]; execArgv: string[] };

interface Emitter {
  on(event: string, listener: (error: Error) => void): void;
  once(event: string, listener: () => void): void;
}

declare module "node:child_process" {
  export function spawn(command: string, args: string[]): Emitter & { pid?: number; stdin: Emitter };
}

declare module "node:fs" {
  export function writeSync(descriptor: number, text: string): number;
}

declare module "node:module" {
  export function createRequire(from: string): (path: string) => unknown;
}

declare module "node:path" {
  export function join(...parts: string[]): string;
}
