import { signal } from "@preact/signals";
import { api, unwrap } from "../api/client";
import { Refusal } from "../api/errors";
import { forgetToken, saveToken, token } from "../api/token";

/** How far the address's sign-in link has got. It matters only while there is no token. */
export const signInLink = signal<"none" | "checking" | "refused" | "unreachable">("none");

export async function redeemSignInLink() {
  const code = new URLSearchParams(location.hash.slice(1)).get("signin");
  if (!code) return;
  history.replaceState(null, "", location.pathname + location.search);
  signInLink.value = "checking";
  try {
    const issued = await unwrap(api.POST("/v1/sign-in", { body: { code } }));
    // A browser that is signed in keeps its token: a second one would outlive signing out.
    const stillSignedIn = token.value && (await revoke(issued.id).catch(() => false));
    if (!stillSignedIn) saveToken(issued.token);
    signInLink.value = "none";
  } catch (error) {
    if (token.value) signInLink.value = "none";
    else signInLink.value = error instanceof Refusal ? "refused" : "unreachable";
  }
}

export async function signOut() {
  const current = token.value;
  if (!current) return;
  const host = await unwrap(api.GET("/v1/host"));
  await revoke(host.token.id);
  forgetToken(current);
}

function revoke(id: string) {
  return unwrap(api.DELETE("/v1/tokens/{id}", { params: { path: { id } } }));
}
