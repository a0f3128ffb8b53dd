// Writes this folder's tables from the CLDR data in Node.js: run it with `node`. ../js/dates.js reads them, and
// DateTable in ../js/types.d.ts describes them. CLDR is published by Unicode, Inc. under the Unicode License v3.
import { writeFileSync } from "node:fs";

const symbols = {
  weekday: { short: "E", long: "EEEE", narrow: "EEEEE" },
  year: { numeric: "y", "2-digit": "yy" },
  month: { numeric: "M", "2-digit": "MM", short: "MMM", long: "MMMM", narrow: "MMMMM" },
  day: { numeric: "d", "2-digit": "dd" },
  hour: { numeric: "h", "2-digit": "hh" },
  minute: { numeric: "m", "2-digit": "mm" },
  second: { numeric: "s", "2-digit": "ss" },
};

/** Every field has one digit, so padding shows. */
const sample = Date.UTC(2026, 2, 1, 4, 5, 6);

/** Each way to ask for those fields, by its skeleton. */
function skeletons(fields) {
  let all = [["", {}]];
  for (const field of fields) {
    const widths = Object.entries(symbols[field]);
    all = all.flatMap(([key, options]) => [
      [key, options],
      ...widths.map(([width, symbol]) => [key + symbol, { ...options, [field]: width }]),
    ]);
  }
  return all.slice(1);
}

/** Many skeletons share a pattern, so this is the shorter way round. */
function byPattern(patterns) {
  const inverted = {};
  for (const [key, pattern] of Object.entries(patterns)) inverted[pattern] = `${inverted[pattern] ?? ""} ${key}`.trim();
  return inverted;
}

function table(locale) {
  const formatter = (options) => new Intl.DateTimeFormat(locale, { timeZone: "UTC", ...options });
  const names = {};

  /** Notes the names that a field takes, and returns its symbol. */
  function nameList(format, type, symbol, dates) {
    const list = dates.map((date) => format.formatToParts(date).find((part) => part.type === type).value).join("|");
    names[symbol] ??= list;
    if (names[symbol] !== list) throw new Error(`${locale} has two lists for ${symbol}`);
    return symbol;
  }

  function pattern(options) {
    const format = formatter(options);
    const width = (type) =>
      format.resolvedOptions()[type] ?? { full: "long", long: "long" }[options.dateStyle] ?? "short";
    const each = (length, date) => Array.from({ length }, (_, i) => date(i));
    const symbol = ({ type, value }) => {
      if (/^\d+$/.test(value)) return symbols[type][value.length === 2 ? "2-digit" : "numeric"];
      if (type === "dayPeriod")
        return nameList(
          format,
          type,
          "a",
          each(2, (i) => Date.UTC(2026, 0, 1, 12 * i)),
        );
      const dates = type === "month" ? each(12, (i) => Date.UTC(2026, i)) : each(7, (i) => Date.UTC(2026, 2, 1 + i));
      return nameList(format, type, symbols[type][width(type)], dates);
    };
    return format
      .formatToParts(sample)
      .map((part) => (part.type === "literal" ? part.value.replaceAll("\u202f", " ") : `{${symbol(part)}}`))
      .join("");
  }

  const dates = {};
  const joins = {};
  const styles = ["full", "long", "medium", "short"].map((dateStyle) => [dateStyle, { dateStyle }]);
  for (const [key, options] of [...skeletons(["weekday", "year", "month", "day"]), ...styles]) {
    const time = {
      hourCycle: "h23",
      ...(options.dateStyle ? { timeStyle: "short" } : { hour: "numeric", minute: "numeric" }),
    };
    dates[key] = pattern(options);
    joins[key] = pattern({ ...options, ...time })
      .replace(pattern(time), "{time}")
      .replace(dates[key], "{date}");
  }
  const times = {};
  for (const hourCycle of ["h12", "h23"]) {
    const styles = ["medium", "short"].map((timeStyle) => [timeStyle, { timeStyle }]);
    const all = [...skeletons(["hour", "minute", "second"]), ...styles];
    times[hourCycle] = byPattern(
      Object.fromEntries(all.map(([key, options]) => [key, pattern({ ...options, hourCycle })])),
    );
  }
  return {
    cldr: process.versions.cldr,
    hourCycle: formatter({ hour: "numeric" }).resolvedOptions().hourCycle,
    names,
    dates: byPattern(dates),
    joins: byPattern(joins),
    times,
  };
}

for (const locale of ["zh-CN", "ja", "ko", "en-CA"]) {
  writeFileSync(new URL(`${locale}.gen.json`, import.meta.url), `${JSON.stringify(table(locale), null, 2)}\n`);
}
