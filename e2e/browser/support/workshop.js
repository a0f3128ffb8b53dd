import { cardOn } from "./browser.js";
import { startWorld } from "./world.js";

/** A world with the workshop fixture and an open console. `send` has the plugin send a message to the host in a call. */
export async function openWorkshop(t, { edit, ...pageOptions } = {}) {
  const world = await startWorld(t);
  await world.installFixture("workshop", edit);
  const page = await world.openConsole(pageOptions);
  const call = (tool, args, more) =>
    world.host.request("POST", "/v1/calls", { ghost_id: "workshop", tool, args, ...more });
  return {
    ...world,
    page,
    card: cardOn(page),
    call,
    send: async (message, more) => (await call("send", message, more)).result,
    askFirst: () => world.host.api("PATCH", "/v1/plugins/workshop/policy", { approval: "ask" }),
  };
}
