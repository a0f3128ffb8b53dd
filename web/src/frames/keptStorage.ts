// The localStorage of pages that the browser denies their own. It is kept in a cache, because the console's localStorage
// holds the token, and a plugin must not be able to fill it.

/** What browsers give an origin, in characters. */
const quota = 5 << 20;

const cacheName = (pluginId: string) => `plughost.storage.${pluginId}`;

/** By origin. A page may write faster than the disk does, and only its last version matters. */
const unsaved = new Map<string, string>();
let saving: Promise<unknown> = Promise.resolve();

export async function loadStorage(pluginId: string, origin: string): Promise<string> {
  await saving;
  const kept = await caches.match(origin, { cacheName: cacheName(pluginId) });
  return kept ? kept.text() : "";
}

export function saveStorage(pluginId: string, origin: string, items: string) {
  if (items.length > quota) return;
  const queued = unsaved.has(origin);
  unsaved.set(origin, items);
  if (queued) return;
  saving = saving
    .then(async () => {
      const latest = new Response(unsaved.get(origin));
      unsaved.delete(origin);
      await (await caches.open(cacheName(pluginId))).put(origin, latest);
    })
    .catch(console.error);
}

export function forgetStorage(pluginId: string) {
  // A console on plain HTTP has neither pages nor caches.
  if (isSecureContext) saving = saving.then(() => caches.delete(cacheName(pluginId))).catch(console.error);
}
