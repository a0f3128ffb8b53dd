import type { Access } from "../../api/types";
import { formatList, t } from "../../i18n";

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
