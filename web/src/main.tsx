import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { token } from "./api/token";
import { language } from "./i18n";
import { App } from "./shell/App";
import { titleOf } from "./shell/places";
import { redeemSignInLink } from "./state/auth";
import { host, isOwner } from "./state/host";
import { openCardCount } from "./state/interactions";
import { goLive } from "./state/live";
import { followSignInAddress } from "./state/provider";
import { route } from "./state/route";
import { followPluginTheme } from "./state/theme";

document.documentElement.lang = language;

followSignInAddress();
redeemSignInLink();
addEventListener("hashchange", redeemSignInLink);

effect(() => {
  const current = token.value;
  if (current) return untracked(() => goLive(current));
});

// Another person may sign in to this browser, and nothing that this tab holds is theirs.
let firstUser: string | undefined;
effect(() => {
  const user = host.value?.user.id;
  firstUser ??= user;
  if (user && user !== firstUser) location.reload();
});

effect(() => {
  if (isOwner.value) return untracked(followPluginTheme);
});

effect(() => {
  const waiting = openCardCount.value > 0 ? `(${openCardCount.value}) ` : "";
  document.title = `${waiting}${isOwner.value ? `${titleOf(route.value)} · ` : ""}plughost`;
});

render(<App />, document.body);
