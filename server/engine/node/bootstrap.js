// A worker on Node: what ../worker does in Go, for the same scripts and the same frames.
/** @param {(name: string) => any} builtin @param {NodeSetup} setup */
(builtin, { scripts, kinds, limits }) => {
  const { Buffer } = builtin("node:buffer");
  const { writeSync } = builtin("node:fs");
  const { createRequire } = builtin("node:module");
  const { Socket } = builtin("node:net");
  const { resolve } = builtin("node:path");
  const process = builtin("node:process");
  const { setImmediate } = builtin("node:timers");
  const { pathToFileURL } = builtin("node:url");
  const { format } = builtin("node:util");
  const { runInNewContext, runInThisContext } = builtin("node:vm");

  const [inbound, outbound] = [3, 4];
  const headerSize = 9;
  const { parse, stringify } = JSON;
  const exit = process.exit.bind(process);

  /** @param {number} kind @param {string} id @param {string} name @param {Uint8Array} body */
  function send(kind, id, name, body) {
    const labels = [id, name].map((label) => Buffer.from(label).subarray(0, limits.label));
    const frame = Buffer.concat([Buffer.alloc(headerSize), ...labels, body]);
    frame[0] = kind;
    frame.writeUInt16LE(labels[0].length, 1);
    frame.writeUInt16LE(labels[1].length, 3);
    frame.writeUInt32LE(body.length, 5);
    try {
      // The host always reads, and nothing is lost if the plugin exits next.
      for (let sent = 0; sent < frame.length; ) sent += writeSync(outbound, frame, sent);
    } catch {
      exit(1);
    }
  }

  /** @param {number} kind @param {string} id @param {string} name @param {string} text */
  const sendText = (kind, id, name, text) =>
    send(kind, id, name, Buffer.from(text.slice(0, limits.text)).subarray(0, limits.text));

  /** @param {unknown} value @returns {Uint8Array} */
  function serialise(value) {
    const body = Buffer.from(stringify(value) ?? "null");
    if (body.length > limits.payload) throw new TypeError(`it is larger than the limit of ${limits.payload >> 20} MiB`);
    return body;
  }

  /** The size of each unanswered request. @type {Map<string, number>} */
  const requests = new Map();
  let requestBytes = 0;
  let payload = "";

  /** @type {Channel} */
  const host = {
    part: (name) => (name === "realm" ? () => realm : runInThisContext(scripts[name], `plughost:${name}`)),
    payload: () => parse(payload),
    inexactPayload: () => ("rawJSON" in JSON && /\d{16}/.test(payload) ? payload : undefined),
    result: (callId, value) => send(kinds.result, callId, "", serialise(value)),
    fail: (callId, code, message) => sendText(kinds.failure, callId, code, message),
    progress: (callId) => sendText(kinds.progress, callId, "", ""),
    log: (level, text) => sendText(kinds.log, "", level, text),
    request(id, capability, params) {
      const body = serialise(params);
      if (requests.size === limits.requests || requestBytes + body.length > limits.requestBytes) return false;
      requests.set(id, body.length);
      requestBytes += body.length;
      send(kinds.request, id, capability, body);
      return true;
    },
  };

  /** @param {Parameters<Channel["log"]>[0]} level @param {unknown[]} prefix */
  const printer =
    (level, ...prefix) =>
    (/** @type {unknown[]} */ ...values) =>
      host.log(level, format(...prefix, ...values));

  /** @type {Realm} */
  const realm = {
    facade: () => host.part("pi")(host.part("pi-api")),
    require: (file) => createRequire(file)(file),
    report(error) {
      try {
        printer("error", "Uncaught")(error);
      } catch {
        host.log("error", "Uncaught error that cannot be shown");
      }
    },
    timer() {},
  };

  /** @param {string} kind @param {string} file */
  function runMain(kind, file) {
    try {
      if (kind === "module") runtime.imported(import(pathToFileURL(file).href));
      else runtime.require(file);
      sendText(kinds.loaded, "", "", "");
    } catch (error) {
      realm.report(error);
      sendText(kinds.fatal, "", "", String(error));
    }
  }

  /** @param {number} kind @param {string} id @param {string} name */
  function handle(kind, id, name) {
    if (kind === kinds.identify) return runtime.start(id, name);
    if (kind === kinds.main) return runMain(id, resolve(name));
    if (kind === kinds.call) return runtime.call(id, name);
    if (kind === kinds.invoke) return runtime.invoke(id, name);
    if (kind === kinds.message) return runtime.message(name);
    requestBytes -= requests.get(id) ?? 0;
    requests.delete(id);
    return kind === kinds.reply ? runtime.reply(id) : runtime.refuse(id, name, payload);
  }

  /** What has been read but is not yet a whole frame. @type {Uint8Array[]} */
  let chunks = [];
  let [buffered, needed, finished] = [0, headerSize, 0n];

  /** @param {Uint8Array} chunk */
  function receive(chunk) {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < needed) return;
    let rest = Buffer.concat(chunks);
    for (needed = headerSize; rest.length >= needed; needed = headerSize) {
      const idEnd = headerSize + rest.readUInt16LE(1);
      const nameEnd = idEnd + rest.readUInt16LE(3);
      needed = nameEnd + rest.readUInt32LE(5);
      if (rest.length < needed) break;
      payload = rest.toString("utf8", nameEnd, needed);
      try {
        handle(rest[0], rest.toString("utf8", headerSize, idEnd), rest.toString("utf8", idEnd, nameEnd));
      } catch (error) {
        realm.report(error);
      }
      [rest, payload, finished] = [rest.subarray(needed), "", finished + 1n];
    }
    [chunks, buffered] = [rest.length > 0 ? [rest] : [], rest.length];
    const count = Buffer.alloc(8);
    count.writeBigUInt64LE(finished);
    setImmediate(send, kinds.yielded, "", "", count);
  }

  if (!JSON.rawJSON) {
    // Node 20 keeps behind a flag what lets a long integer cross JSON with all its digits. 18 lacks it.
    builtin("node:v8").setFlagsFromString("--harmony-json-parse-with-source");
    const rawJSON = runInNewContext("JSON.rawJSON");
    if (rawJSON) JSON.rawJSON = rawJSON;
  }
  // Node makes these global for a script on its standard input.
  for (const name of ["require", "module", "exports", "__dirname", "__filename"])
    Reflect.deleteProperty(globalThis, name);
  // On a stream, these would lose their level.
  Object.assign(builtin("node:console"), {
    log: printer("info"),
    info: printer("info"),
    debug: printer("debug"),
    warn: printer("warn"),
    error: printer("error"),
  });
  process.on("uncaughtException", realm.report).on("unhandledRejection", realm.report);

  /** @type {Entries} */
  const runtime = runInThisContext(scripts.runtime, "plughost:runtime")(host);
  new Socket({ fd: inbound, readable: true, writable: false }).on("data", receive).on("close", () => exit(0));
};
