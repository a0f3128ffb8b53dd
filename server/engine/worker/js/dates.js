/**
 * The engine's formatter checks the options and knows the time zones. This lays its fields out for other locales, and
 * leaves to it, under the name en-US, whatever the tables do not hold.
 * @param {Host} host @param {Runtime} runtime
 */
(host, runtime) => {
  /** @typedef {Record<string, any>} Options */
  /** @typedef {{type: string, value: string}} Piece */
  /** @typedef {Date | number | undefined} Time */
  /** @typedef {{format(time: Time): string, formatToParts(time: Time): Piece[], resolvedOptions(): Options}} Formatter */

  const { english } = runtime;
  /** @type {Record<string, RegExp>} */
  const tagsOf = {
    "en-US": /^en(-US)?$/,
    "en-CA": /^en-CA$/,
    "zh-CN": /^zh(-Hans)?(-CN)?$/,
    ja: /^ja(-JP)?$/,
    ko: /^ko(-KR)?$/,
  };
  /** @type {Record<string, string>} */
  const typeOfLetter = { E: "weekday", y: "year", M: "month", d: "day", h: "hour", m: "minute", s: "second" };
  /** A symbol is its letter, once for the first of these widths, twice for the second, and so on. */
  const widthsOf = (/** @type {string} */ letter) =>
    letter === "E" ? ["short", "", "", "long", "narrow"] : ["numeric", "2-digit", "short", "long", "narrow"];
  const untabled = ["era", "dayPeriod", "fractionalSecondDigits", "timeZoneName"];
  const weekdays = ["Sun", "Mon", "Tue", "Wed", "Thu", "Fri", "Sat"];

  /** @type {Record<string, DateTable>} */
  const tables = Object.create(null);

  /** @param {string} tag */
  const localeOf = (tag) => Object.keys(tagsOf).find((locale) => tagsOf[locale].test(tag.replace(/-\w-.*/, "")));

  /** @param {any} locales */
  const supportedLocalesOf = (locales) => english.getCanonicalLocales(locales).filter(localeOf);

  /** @param {any} locales */
  const choose = (locales) => localeOf(supportedLocalesOf(locales)[0] ?? "en-US") ?? "en-US";

  /** @param {Options} options @param {string} letters */
  const skeleton = (options, letters) =>
    [...letters]
      .filter((letter) => options[typeOfLetter[letter]] !== undefined)
      .map((letter) => letter.repeat(widthsOf(letter).indexOf(options[typeOfLetter[letter]]) + 1))
      .join("");

  /** @param {Patterns} patterns @param {string} key */
  const lookUp = (patterns, key) => Object.keys(patterns).find((p) => ` ${patterns[p]} `.includes(` ${key} `)) ?? "";

  /** @param {DateTable} table @param {Options} options @param {boolean} hour12 */
  function patternFor(table, options, hour12) {
    const dateKey = options.dateStyle ?? skeleton(options, "EyMd");
    const timeKey = options.timeStyle ?? skeleton(options, "hms");
    const date = lookUp(table.dates, dateKey || (timeKey ? "" : "yMd"));
    const time = lookUp(table.times[hour12 ? "h12" : "h23"], timeKey);
    return date && time ? lookUp(table.joins, dateKey).replace("{date}", date).replace("{time}", time) : date + time;
  }

  /** @param {any} locales @param {Options} [options] @returns {Formatter} */
  function formatter(locales, options = {}) {
    const plain = new english.DateTimeFormat("en-US", options);
    const locale = choose(locales);
    const needsZoneName = options.timeStyle === "full" || options.timeStyle === "long";
    if (locale === "en-US" || needsZoneName || untabled.some((name) => options[name] !== undefined)) return plain;

    tables[locale] ??= host.dateTable(locale);
    const table = tables[locale];
    const asked = options.hour12 ? "h12" : "h23";
    const hourCycle = options.hour12 === undefined ? (options.hourCycle ?? table.hourCycle) : asked;
    const hour12 = hourCycle === "h11" || hourCycle === "h12";
    // Literals are at even places, and symbols at odd ones.
    const layout = patternFor(table, options, hour12).split(/[{}]/);
    const symbols = layout.filter((_, i) => i % 2);
    const { calendar, numberingSystem, timeZone, dateStyle, timeStyle } = plain.resolvedOptions();
    const allFields = Object.fromEntries(Object.entries(typeOfLetter).map(([l, type]) => [type, widthsOf(l)[0]]));
    const clock = new english.DateTimeFormat("en-US", { ...allFields, hourCycle: "h23", timeZone });

    /** @param {string} symbol @param {Record<string, string>} fields @returns {Piece} */
    function piece(symbol, fields) {
      const [type, names] = [typeOfLetter[symbol[0]], table.names[symbol]?.split("|")];
      if (symbol === "a") return { type: "dayPeriod", value: names[Number(fields.hour) < 12 ? 0 : 1] };
      let number = Number(fields[type]);
      if (names) return { type, value: names[type === "weekday" ? weekdays.indexOf(fields.weekday) : number - 1] };
      if (type === "hour") {
        const hours = hour12 ? 12 : 24;
        number = number % hours || (hourCycle === `h${hours}` ? hours : 0);
      }
      return { type, value: symbol.length === 2 ? `0${number}`.slice(-2) : `${number}` };
    }

    /** @param {Time} time */
    function formatToParts(time) {
      const fields = Object.fromEntries(clock.formatToParts(time).map(({ type, value }) => [type, value]));
      const pieces = layout.map((value, i) => (i % 2 ? piece(value, fields) : { type: "literal", value }));
      return pieces.filter(({ value }) => value);
    }

    function resolvedOptions() {
      /** @type {Options} */
      const used = { locale, calendar, numberingSystem, timeZone };
      if (symbols.some((symbol) => symbol[0] === "h")) Object.assign(used, { hourCycle, hour12 });
      if (dateStyle || timeStyle) return Object.assign(used, dateStyle && { dateStyle }, timeStyle && { timeStyle });
      for (const [letter, type] of Object.entries(typeOfLetter)) {
        const symbol = symbols.find((symbol) => symbol[0] === letter);
        if (symbol) used[type] = widthsOf(letter)[symbol.length - 1];
      }
      return used;
    }

    const format = (/** @type {Time} */ time) => formatToParts(time).reduce((text, { value }) => text + value, "");
    return { format, formatToParts, resolvedOptions };
  }

  class Dates {
    #formatter;

    /** @param {any} locales @param {Options} [options] */
    constructor(locales, options) {
      this.#formatter = formatter(locales, options);
    }

    static supportedLocalesOf = supportedLocalesOf;

    get format() {
      return this.#formatter.format;
    }

    /** @param {Time} time */
    formatToParts(time) {
      return this.#formatter.formatToParts(time);
    }

    resolvedOptions() {
      return this.#formatter.resolvedOptions();
    }
  }

  return {
    // Scripts also call it without `new`.
    DateTimeFormat: new Proxy(Dates, { apply: (_class, _this, [locales, options]) => new Dates(locales, options) }),

    /** @param {LocaleMethod} method @param {Date} date @param {any} locales @param {Options} [options] */
    toLocale(method, date, locales, options) {
      const inEnglish = english[method].call(date, locales, options); // which also checks the arguments
      if (locales === undefined || choose(locales) === "en-US" || Number.isNaN(Number(date))) return inEnglish;
      const dateFields = method === "toLocaleTimeString" ? [] : ["year", "month", "day"];
      const timeFields = method === "toLocaleDateString" ? [] : ["hour", "minute", "second"];
      const fields = [...dateFields, ...timeFields];
      const choices = [...fields, "dateStyle", "timeStyle", ...(dateFields.length > 0 ? ["weekday"] : [])];
      const chosen = choices.some((name) => options?.[name] !== undefined);
      const defaults = Object.fromEntries(chosen ? [] : fields.map((name) => [name, "numeric"]));
      return formatter(locales, { ...options, ...defaults }).format(date);
    },
  };
};
