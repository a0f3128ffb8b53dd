/** @param {Host} host @param {Runtime} runtime */
(host, runtime) => {
  const { getCanonicalLocales } = runtime.english;

  /** Unicode's default rules, with no dictionary and no tailoring for a language. */
  class Segmenter {
    #granularity;

    /** @param {string | string[]} [locales] @param {Intl.SegmenterOptions} [options] */
    constructor(locales, { granularity = "grapheme" } = {}) {
      getCanonicalLocales(locales); // throws for a malformed tag
      if (!["grapheme", "word", "sentence"].includes(granularity)) {
        throw new RangeError("granularity must be grapheme, word or sentence");
      }
      this.#granularity = granularity;
    }

    /** @param {string | string[]} [locales] */
    static supportedLocalesOf(locales) {
      return getCanonicalLocales(locales).filter((tag) => /^en(-|$)/.test(tag));
    }

    resolvedOptions() {
      return { locale: "en-US", granularity: this.#granularity };
    }

    /** @param {unknown} text */
    segment(text) {
      const input = `${text}`;
      const ends = new Uint32Array(host.segmentEnds(input.toWellFormed(), this.#granularity));
      /** @param {number} i */
      const nth = (i) => {
        const index = ends[i - 1] ?? 0;
        const piece = { segment: input.slice(index, ends[i]), index, input };
        return this.#granularity === "word" ? { ...piece, isWordLike: /[\p{L}\p{N}]/u.test(piece.segment) } : piece;
      };
      return {
        containing(index = 0) {
          const at = Math.trunc(index) || 0;
          return at >= 0 && at < input.length ? nth(ends.findIndex((end) => end > at)) : undefined;
        },
        *[Symbol.iterator]() {
          for (let i = 0; i < ends.length; i++) yield nth(i);
        },
      };
    }
  }
  return { Segmenter };
};
