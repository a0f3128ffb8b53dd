import { signal } from "@preact/signals";
import type { Card } from "../api/types";

/** A plugin can raise these at will, so the oldest make way. */
const mostKept = 50;

export type PluginNotice = { pluginId: string } & (
  | { kind: "toast"; text: string; tone: "info" | "success" | "warning" | "error" }
  | { kind: "preview"; url: string }
  | { kind: "host"; host: string }
  | { kind: "permission"; permission: string }
  | { kind: "result" }
  | { kind: "panel"; workspace?: string }
  | { kind: "notification"; title: string; body?: string }
  | { kind: "file" | "clipboard"; text: string }
  | { kind: "loadError"; message: string }
);

export type ShownNotice = PluginNotice & { id: number };

/** What plugins have to say that holds nothing up, oldest first. */
export const pluginNotices = signal<readonly ShownNotice[]>([]);

let lastId = 0;

/** Adds a notice, in place of the plugin's earlier one of that kind or about that host, permission or title. */
export function addNotice(notice: PluginNotice) {
  const others = pluginNotices.peek().filter((held) => topicOf(held) !== topicOf(notice));
  pluginNotices.value = [...others, { ...notice, id: ++lastId }].slice(-mostKept);
}

export function dropNotices(unwanted: (notice: ShownNotice) => boolean) {
  if (pluginNotices.peek().some(unwanted)) pluginNotices.value = pluginNotices.peek().filter((held) => !unwanted(held));
}

export function asksTheSame({ ghost, question }: Card, notice: PluginNotice): boolean {
  if (notice.kind !== "host" || question?.topic !== "host") return false;
  return ghost.id === notice.pluginId && question.subjects?.includes(notice.host) === true;
}

function topicOf(notice: PluginNotice): string {
  const subjects = [
    "host" in notice && notice.host,
    "permission" in notice && notice.permission,
    "title" in notice && notice.title,
  ];
  return [notice.pluginId, notice.kind, ...subjects].join();
}
