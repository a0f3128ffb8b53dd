import { defineConfig } from "vite";
import { cardElement } from "./vite.element.js";

export default defineConfig({
  plugins: [cardElement],
  build: {
    // The host's content security policy allows no inline script, and a file caches better than a data URL.
    assetsInlineLimit: 0,
    // The first with light-dark(). For older ones it is rewritten in a way that a chosen theme could not switch.
    cssTarget: ["chrome123", "firefox120", "safari17.5"],
    modulePreload: { polyfill: false },
    rolldownOptions: {
      input: ["index.html", "consent.html", "docs.html"].map((page) => `${import.meta.dirname}/${page}`),
    },
  },
});
