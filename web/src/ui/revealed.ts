// What shows as nothing or as a plain space, or reorders its neighbours. U+2800 is the blank Braille pattern.
const unseen = /(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/gu;

/** Text with each character that cannot be seen written as its JSON escape. */
export function revealed(text: string): string {
  const escapeUnit = (unit: string) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(unseen, (character) => character.split("").map(escapeUnit).join(""));
}
