import { signal } from "@preact/signals";

const storageKey = "plughost.token";

/** The owner token that all of this browser's tabs share, or null when signed out. */
export const token = signal(localStorage.getItem(storageKey));

addEventListener("storage", () => {
  token.value = localStorage.getItem(storageKey);
});

export function saveToken(value: string) {
  localStorage.setItem(storageKey, value);
  token.value = value;
}

/** Forgets a token that no longer works, and keeps a newer one that another tab has saved meanwhile. */
export function forgetToken(refused: string) {
  if (localStorage.getItem(storageKey) === refused) localStorage.removeItem(storageKey);
  token.value = localStorage.getItem(storageKey);
}
