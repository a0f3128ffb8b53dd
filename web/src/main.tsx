import "./styles/tokens.css";
import "./styles/base.css";
import "./ui/ui.css";
import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { token } from "./api/token";
import { language } from "./i18n";
import { App } from "./shell/App";
import { redeemSignInLink } from "./state/auth";
import { openCardCount } from "./state/interactions";
import { goLive } from "./state/live";

document.documentElement.lang = language;

redeemSignInLink();
addEventListener("hashchange", redeemSignInLink);

effect(() => {
  const current = token.value;
  if (current) return untracked(() => goLive(current));
});

effect(() => {
  document.title = openCardCount.value > 0 ? `(${openCardCount.value}) plughost` : "plughost";
});

render(<App />, document.body);
