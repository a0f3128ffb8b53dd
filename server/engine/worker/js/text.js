/** @param {Host} host @param {Runtime} runtime */
(host, runtime) => {
  // Well below the engine's limit on the arguments of one call.
  const charactersPerCall = 8192;

  class TextEncoder {
    get encoding() {
      return "utf-8";
    }

    encode(text = "") {
      return new Uint8Array(host.encode(String(text).toWellFormed()));
    }

    /** @param {string} text @param {Uint8Array} destination */
    encodeInto(text, destination) {
      const bytes = this.encode(text);
      let written = Math.min(bytes.length, destination.length);
      while ((bytes[written] & 0xc0) === 0x80) written--;
      const fitting = bytes.slice(0, written);
      destination.set(fitting);
      return { read: host.decode("utf-8", fitting.buffer, true)[0].length, written };
    }
  }

  /** @param {unknown} source */
  function bytesOf(source) {
    if (ArrayBuffer.isView(source)) return new Uint8Array(source.buffer, source.byteOffset, source.byteLength);
    if (source instanceof ArrayBuffer) return new Uint8Array(source);
    throw new TypeError("decode needs an ArrayBuffer or a view of one");
  }

  class TextDecoder {
    /** The start of a character that the next chunk of a stream will finish. */
    #unfinished = new Uint8Array();
    #atStart = true;

    constructor(label = "utf-8", { fatal = false, ignoreBOM = false } = {}) {
      const encoding = host.encodingName(String(label));
      if (encoding === undefined) throw new RangeError(`unknown encoding: ${label}`);
      this.encoding = encoding;
      this.fatal = fatal;
      this.ignoreBOM = ignoreBOM;
    }

    /** @param {unknown} source */
    decode(source = new Uint8Array(), { stream = false } = {}) {
      const chunk = bytesOf(source);
      const bytes = new Uint8Array(this.#unfinished.length + chunk.length);
      bytes.set(this.#unfinished);
      bytes.set(chunk, this.#unfinished.length);
      const [text, used, valid] = host.decode(this.encoding, bytes.buffer, !stream);
      const skipsBOM = this.#atStart && !this.ignoreBOM && this.encoding.startsWith("utf-");
      this.#unfinished = bytes.slice(used);
      this.#atStart = !stream || (this.#atStart && text === "");
      if (this.fatal && !valid) throw new TypeError(`the data is not valid ${this.encoding}`);
      return skipsBOM && text.startsWith("\uFEFF") ? text.slice(1) : text;
    }
  }

  /** @param {string} message */
  const invalidCharacter = (message) => new (runtime.use("exception").DOMException)(message, "InvalidCharacterError");

  /** @param {unknown} data */
  function atob(data) {
    const encoded = String(data);
    let bytes;
    try {
      bytes = Uint8Array.fromBase64(encoded);
    } catch {
      throw invalidCharacter("the string is not valid base64");
    }
    let text = "";
    for (let i = 0; i < bytes.length; i += charactersPerCall) {
      text += Reflect.apply(String.fromCharCode, null, bytes.subarray(i, i + charactersPerCall));
    }
    return text;
  }

  /** @param {unknown} data */
  function btoa(data) {
    const text = String(data);
    const bytes = new Uint8Array(text.length);
    for (let i = 0; i < text.length; i++) {
      const code = text.charCodeAt(i);
      if (code > 0xff) throw invalidCharacter("the string has a character outside Latin-1");
      bytes[i] = code;
    }
    return bytes.toBase64();
  }

  return { TextEncoder, TextDecoder, atob, btoa };
};
