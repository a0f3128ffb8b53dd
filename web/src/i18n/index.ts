import i18next from "i18next";
import { en } from "./en";
import { ja } from "./ja";
import { ko } from "./ko";
import { zhCN } from "./zh-CN";

declare module "i18next" {
  interface CustomTypeOptions {
    resources: { translation: typeof en };
  }
}

i18next.init({
  lng: preferredLanguage(),
  resources: {
    en: { translation: en },
    "zh-CN": { translation: zhCN },
    ja: { translation: ja },
    ko: { translation: ko },
  },
  // Every message becomes a text node, so escaping would show as entities.
  interpolation: { escapeValue: false },
});

export const { t, language } = i18next;

const lists = new Intl.ListFormat(language);

export function formatList(items: string[]): string {
  return lists.format(items);
}

const dates = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });

export function formatDate(timestamp: string): string {
  return dates.format(new Date(timestamp));
}

function preferredLanguage(): string {
  const bases = navigator.languages.map((tag) => tag.split("-")[0] ?? tag);
  const base = bases.find((candidate) => ["en", "zh", "ja", "ko"].includes(candidate)) ?? "en";
  return base === "zh" ? "zh-CN" : base;
}
