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
    saveToken((await unwrap(api.POST("/v1/sign-in", { body: { code } }))).token);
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
  await unwrap(api.DELETE("/v1/tokens/{id}", { params: { path: { id: host.token.id } } }));
  forgetToken(current);
}
