// Each script here is one function expression. The worker evaluates it and calls it, so that what
// the scripts share is passed as arguments and never becomes global.

/** The way to the host, in QuickJS and on Node. Never hand this object, or one of its methods, to a plugin. */
interface Channel {
  /** Evaluates another of these scripts. */
  part<Name extends keyof Parts>(name: Name): Parts[Name];
  /** Parses the JSON that came with the current entry. Throws if it does not fit. */
  payload(): any;
  /** The text of that JSON, only if it has an integer that a number may not hold. */
  inexactPayload(): string | undefined;
  /** Throws if the value cannot be serialised. */
  result(callId: string, value: unknown): void;
  fail(callId: string, code: string, message: string): void;
  progress(callId: string): void;
  /** Returns false if too many requests are unanswered. Throws if params cannot be serialised. */
  request(id: string, capability: string, params: object): boolean;
  log(level: "debug" | "info" | "warn" | "error", text: string): void;
}

/** The worker's Go bindings. */
interface Host extends Channel {
  /** The file that a specifier stands for. Its module is among those that the host sent. */
  resolve(from: string, specifier: string): string | undefined;
  /** The body of a CommonJS module, or the value of a JSON file, which is never a function. */
  compile(file: string): unknown;
  /** Milliseconds since the worker started. */
  now(): number;
  /** Has Entries.timer called at that time, in place of any time given before. */
  wakeAt(time: number): void;
  fillRandom(buffer: ArrayBuffer): void;
  encode(wellFormed: string): ArrayBuffer;
  decode(encoding: string, bytes: ArrayBuffer, last: boolean): [text: string, bytesUsed: number, valid: boolean];
  encodingName(label: string): string | undefined;
  parseURL(url: string, base: string): URLParts | undefined;
  changeURL(href: string, part: string, value: string): URLParts;
  dateTable(locale: string): DateTable;
  /** Where each segment ends, in UTF-16 units, as 32-bit integers. */
  segmentEnds(wellFormed: string, granularity: string): ArrayBuffer;
}

/** One locale's dates. Skeletons, such as "MMMMd", and the placeholders of patterns are made of CLDR's field symbols. */
interface DateTable {
  hourCycle: "h12" | "h23";
  /** For each symbol that stands for words, those words, separated by "|". */
  names: Record<string, string>;
  dates: Patterns;
  times: Record<"h12" | "h23", Patterns>;
  /** How a time is put beside the date of each skeleton. */
  joins: Patterns;
}

/** For each pattern, the skeletons and styles that get it, separated by spaces. */
type Patterns = Record<string, string>;

/** What the worker calls, each time for one turn. */
interface Entries {
  start(pluginId: string, facade: string): void;
  /** Runs the plugin's entry as CommonJS. */
  require(file: string): void;
  /** Takes the plugin's entry, which is running as an ES module. */
  imported(namespace: Promise<Record<string, unknown>>): void;
  call(callId: string, tool: string): void;
  invoke(callId: string, method: string): void;
  reply(requestId: string): void;
  refuse(requestId: string, code: string, message: string): void;
  message(topic: string): void;
  timer(): void;
}

/** What the runtime offers to facades, in QuickJS and on Node. It knows no plugin format. */
interface Core {
  /** Takes each tool call; set by the facade, which sees to it that a failing script fails the call. */
  onCall(callId: string, tool: string, args: object): void;
  /** Likewise takes each call of a lifecycle method. */
  onInvoke(callId: string, method: string, args: object): void;
  /** Takes what the plugin's entry exports, if that is a module; set by the facade. */
  onExports(exports: Promise<any>): void;
  /** The receiver of each topic of the host's messages. */
  topics: Record<string, (message: any) => void>;
  /** Asks the host for a capability. It never rejects. */
  request(capability: string, params: object): Promise<Outcome>;
  succeed(callId: string, result: unknown): void;
  fail(callId: string, code: string, message: string): void;
  progress(callId: string): void;
  log: Channel["log"];
  /** Logs an exception that the plugin did not catch. */
  report(error: unknown): void;
  messageOf(error: unknown): string;
  /** Adds properties that are not enumerable, as built-in ones are not. */
  define(target: object, properties: object): void;
}

/** What differs between QuickJS and Node. */
interface Realm {
  facade(name: string): Facade;
  require(file: string): unknown;
  report: Core["report"];
  timer: Entries["timer"];
}

/** What QuickJS adds, for its web globals. */
interface Runtime extends Core {
  /** The root URL that `fetch` serves; set by the facade. */
  origin: string;
  /** The engine's own dates, which know only en-US. */
  english: Pick<typeof Intl, "DateTimeFormat" | "getCanonicalLocales"> & Pick<Date, LocaleMethod>;
  /** Runs a task in a turn of its own. */
  later(task: () => void): void;
  /** The globals of a part, which is loaded on first use. They are the originals, whatever the plugin replaced. */
  use<Name extends LazyPart>(name: Name): ReturnType<Parts[Name]>;
}

/** Asks the host for a capability. It gives the reply's value, or rejects with an error that has a code. */
type Ask = (capability: string, params?: object) => Promise<any>;
/** Makes the methods of `pi` that keep nothing in the plugin's process, by namespace. */
type PlainAPI = (ask: Ask) => Record<string, object>;

type Outcome = { ok: true; reply: any } | { ok: false; errorCode: string; message: string };

type URLPart = "protocol" | "username" | "password" | "host" | "hostname" | "port" | "pathname" | "search" | "hash";
type URLParts = Record<URLPart | "href" | "origin", string>;

type Part<Globals = object> = (host: Host, runtime: Runtime) => Globals;
/** Returns the globals of a plugin format. It may call manifest only before it returns. */
type Facade = (runtime: Core, pluginId: string, manifest: () => object) => object;
type LazyPart = Exclude<keyof Parts, "cindy" | "pi" | "pi-api" | "realm" | "require" | "timers">;
type LazyNames = Partial<Record<LazyPart, string[]>>;
type LocaleMethod = "toLocaleString" | "toLocaleDateString" | "toLocaleTimeString";

interface Parts {
  cindy: (runtime: Runtime, pluginId: string) => object;
  pi: (plain: PlainAPI) => Facade;
  "pi-api": PlainAPI;
  realm: (host: any, core: Core) => Realm;
  require: (host: Host) => (file: string) => unknown;
  timers: (host: Host) => { globals: { setTimeout: Runtime["later"] }; runNext(): void };
  broadcast: Part;
  clone: Part<{ structuredClone<T>(value: T): T }>;
  console: Part<{ console: Record<string, (...values: unknown[]) => void> }>;
  crypto: Part;
  dates: Part<{
    toLocale(method: LocaleMethod, date: Date, locales: any, options?: Intl.DateTimeFormatOptions): string;
  }>;
  exception: Part<{ DOMException: new (message: string, name: string) => Error }>;
  fetch: Part;
  segmenter: Part;
  text: Part<{ TextDecoder: new () => { decode(bytes: ArrayBuffer | ArrayBufferView): string } }>;
  url: Part;
}

// QuickJS has these; TypeScript's library does not yet.
interface JSON {
  rawJSON(text: string): object;
  parse(text: string, reviver: (key: string, value: unknown, context: { source: string }) => unknown): any;
}
interface Uint8ArrayConstructor {
  fromBase64(text: string): Uint8Array<ArrayBuffer>;
}
interface Uint8Array<TArrayBuffer extends ArrayBufferLike> {
  toBase64(): string;
  toHex(): string;
}

// Both runtimes have these globals.
declare function setTimeout(task: (value?: unknown) => void, delay: number): unknown;
declare function atob(text: string): string;
