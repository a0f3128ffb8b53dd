import { host } from "./host";
import { hrefOf, navigate, routeAt } from "./route";

/** Shows an address in place if it is a page of the console, and reports whether it was. */
export function visit(address: string): boolean {
  const url = new URL(address, location.href);
  // The host writes its public address, which need not be the one that this browser came by.
  const ours = [location.href, host.peek()?.url].some((known) => known && new URL(known).origin === url.origin);
  const target = ours ? routeAt(url) : undefined;
  if (!target) return false;
  if (hrefOf(target) !== location.pathname) scrollTo(0, 0);
  navigate(target);
  return true;
}
