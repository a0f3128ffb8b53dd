import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { token } from "../api/token";
import { language, t } from "../i18n";
import { redeemSignInLink } from "../state/auth";
import { refreshPlugins } from "../state/plugins";
import { ConsentPage } from "./ConsentPage";

document.documentElement.lang = language;
document.title = `${t("authorize.title")} · plughost`;

redeemSignInLink();

// This page shows no card, so it follows no events: the host would take it for someone who can answer one.
effect(() => {
  if (token.value) untracked(refreshPlugins);
});

render(<ConsentPage />, document.body);
