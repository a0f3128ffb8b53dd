import { revealed } from "../../ui/revealed";

/** Deeper levels share one indent, so that the text grows no faster than its input. */
const deepestIndent = 12;

// A string (the last may be cut), an empty container, punctuation, or a number or keyword.
const token = /"[^"\\]*(?:\\.[^"\\]*)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|[^\s"{}[\],:]+/g;

/**
 * Lays JSON text out for reading, and reports whether it holds characters that cannot be seen. It works token by token:
 * parsing would round digits, drop repeated keys and `__proto__`, and refuse text that was cut.
 */
export function indentJson(json: string): { text: string; hasUnseen: boolean } {
  let depth = 0;
  let hasUnseen = false;
  const newLine = () => `\n${"  ".repeat(Math.max(0, Math.min(depth, deepestIndent)))}`;

  function layOut(piece: string): string {
    switch (piece) {
      case "{":
      case "[":
        depth++;
        return piece + newLine();
      case "}":
      case "]":
        depth--;
        return newLine() + piece;
      case ",":
        return piece + newLine();
      case ":":
        return ": ";
    }
    if (!piece.startsWith('"')) return piece.replace(/\s/g, "");
    const plain = withoutNeedlessEscapes(piece);
    const shown = revealed(plain);
    hasUnseen ||= shown !== plain;
    return shown;
  }

  const text = (json.match(token) ?? []).map(layOut).join("");
  return { text, hasUnseen };
}

/** Escapes can disguise ordinary letters, and some clients write all but ASCII that way. */
function withoutNeedlessEscapes(literal: string): string {
  try {
    return JSON.stringify(JSON.parse(literal));
  } catch {
    return literal; // The string in which the text was cut.
  }
}
