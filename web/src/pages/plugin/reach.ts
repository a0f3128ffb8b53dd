import type { Access, Review, Sandbox } from "../../api/types";
import { formatList, t } from "../../i18n";
import { revealed } from "../../ui/revealed";

/** Says, a sentence to each, where a plugin may work without asking. */
export function describeFiles({ files = [] }: Access): string[] {
  return files.map(({ mode, root, scope, own }) => {
    const parts =
      root === "userSelected" ? [t("access.files.all")] : [...scope, ...(own ? [t("access.files.own")] : [])];
    const words = { mode: t(`access.files.${mode}`), files: formatList(parts) };
    return t(parts.length > 0 ? `access.files.${root}` : "access.files.asks", words);
  });
}

/** Says what a plugin's native code gets, if it has any. */
export function describeNative({ native }: Access): string[] {
  if (!native) return [];
  const workspace = native.workspace ? [t("access.native.workspace")] : [];
  return [t("access.native.runs"), ...workspace, t(`access.native.${native.network}`)];
}

/** Says, a sentence to each, what a plugin may do that no permission names. */
export function describeAbilities({ abilities = [] }: Access): string[] {
  return abilities.map((ability) => t(`access.abilities.${ability}`));
}

/** Says what the owner has granted native code beyond that. */
export function describeGrants({ read = [], write = [], sockets = [], network, trusted }: Sandbox): string[] {
  return [
    ...read.map((path) => t("access.granted.read", { path: revealed(path) })),
    ...write.map((path) => t("access.granted.write", { path: revealed(path) })),
    ...sockets.map((path) => t("access.granted.socket", { path: revealed(path) })),
    ...(network ? [t(`access.granted.${network}`)] : []),
    ...(trusted ? [t("access.granted.trusted")] : []),
  ];
}

/** A server's URL or command line. A word with a space in it is quoted, so that it reads as one. */
export function addressOf({ url, command = [] }: NonNullable<Access["servers"]>[number]): string {
  return url ?? command.map((word) => (/^\S+$/.test(word) ? word : JSON.stringify(word))).join(" ");
}

/** Says, a sentence to each, which files and folders installing grants. */
export function describeFolders({ folders = [] }: Review): string[] {
  return folders.map(({ path, write }) => t(write ? "servers.writes" : "servers.reads", { path: revealed(path) }));
}
