import { signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import { describeError } from "../api/errors";
import { saveToken, token } from "../api/token";
import { t } from "../i18n";
import { signOut } from "./auth";
import { deviceName } from "./deviceName";
import { resource } from "./resource";

const signInPath = "/sign-in";
const callbackPath = "/sign-in/callback";
const keyPrefix = "plughost.signIn.";
/** Long enough for a provider's second factor, or a link by mail, which may open another tab. */
const attemptLifetimeMs = 30 * 60_000;

interface Kept {
  attempt: string;
  next: string;
  until: number;
}

/** Names the team's provider. It is empty on a personal install. */
export const signInOptions = resource(() => unwrap(api.GET("/v1/sign-in")));

/** Set while the provider's answer is checked, and then if it was no good. */
export const providerAnswer = signal<{ error?: string } | null>(null);

/** An address of this origin, whatever was asked for. */
function ownAddress(wanted: string | null | undefined): string {
  const url = URL.canParse(wanted ?? "/", location.origin) ? new URL(wanted ?? "/", location.origin) : undefined;
  const leadsOn = url?.href.startsWith(`${location.origin}/`) && !url.pathname.startsWith(signInPath);
  return url && leadsOn ? url.href : `${location.origin}/`;
}

function wantedAddress(): string {
  return ownAddress(
    location.pathname === signInPath ? new URLSearchParams(location.search).get("next") : location.href,
  );
}

/** Leaves for the team's provider, and comes back signed in to the present address, with its fragment. */
export async function signInThroughProvider(chooseAccount = false) {
  const next = wantedAddress();
  const { url: home = location.origin } = await unwrap(api.GET("/v1/sign-in"));
  // The provider answers at the public address, whose storage is not this one's.
  if (home !== location.origin) return location.assign(home + next.slice(location.origin.length));
  const { url, state, attempt } = await unwrap(api.POST("/v1/sign-in/begin", { body: { chooseAccount } }));
  for (const key of Object.keys(localStorage))
    if (key.startsWith(keyPrefix) && !read(key)) localStorage.removeItem(key);
  const kept: Kept = { attempt, next, until: Date.now() + attemptLifetimeMs };
  localStorage.setItem(keyPrefix + state, JSON.stringify(kept));
  location.assign(url);
}

function read(key: string): Kept | undefined {
  const kept: Kept | null = JSON.parse(localStorage.getItem(key) ?? "null");
  return kept && kept.until > Date.now() ? kept : undefined;
}

/** Does what the two sign-in addresses ask for. */
export async function followSignInAddress() {
  if (location.pathname === signInPath && token.peek()) location.replace(wantedAddress());
  if (location.pathname !== callbackPath) return;
  const answer = new URLSearchParams(location.search);
  const [state, code] = [answer.get("state") ?? "", answer.get("code")];
  const kept = read(keyPrefix + state);
  localStorage.removeItem(keyPrefix + state);
  const next = ownAddress(kept?.next);
  history.replaceState(null, "", `${signInPath}?${new URLSearchParams({ next: next.slice(location.origin.length) })}`);
  // Going back from the console leads here again.
  if (!kept && token.peek()) return location.replace(next);
  // Anyone can write such an address, so its words are shown only if this browser began the sign-in.
  if (!kept) return fail(t("team.signIn.notBegunHere"));
  if (!code) return fail(t("team.signIn.declined", { reason: answer.get("error_description") ?? answer.get("error") }));
  providerAnswer.value = {};
  try {
    const body = { attempt: kept.attempt, state, code, name: deviceName() };
    const issued = await unwrap(api.POST("/v1/sign-in/finish", { body }));
    await signOut().catch(() => {}); // A token that is replaced would otherwise last until it expires.
    saveToken(issued.token);
    location.replace(next);
  } catch (error) {
    fail(describeError(error));
  }
}

function fail(error: string) {
  providerAnswer.value = { error };
}
