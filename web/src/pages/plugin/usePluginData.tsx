import type { ComponentChild } from "preact";
import { useEffect, useMemo } from "preact/hooks";
import { onHostEvent } from "../../state/hostEvents";
import { resource } from "../../state/resource";
import { Failed } from "../../ui/Failed";
import { Loading } from "../../ui/Loading";

/** These concern only a plugin's process, and it raises them as often as it likes. */
const ofProcess = ["start", "stop", "crash", "service", "contributions"];

/** Something of a plugin's that follows its changes. A new `key` starts afresh. */
export function usePluginData<T>(pluginId: string, load: () => Promise<T>, key = "") {
  const { state, refresh } = useMemo(() => resource(load), [pluginId, key]);
  useEffect(
    () =>
      onHostEvent(({ type, data }) => {
        const changed = type === "plugin.changed" && data.pluginId === pluginId && !ofProcess.includes(data.reason);
        if (changed || type === "snapshot") refresh();
      }),
    [refresh],
  );
  const loaded = state.value;

  /** Draws the data, or that it is on its way, or why it did not come. */
  function show(draw: (data: T) => ComponentChild) {
    if (!loaded) return <Loading />;
    return loaded.error === undefined ? draw(loaded.data) : <Failed error={loaded.error} onRetry={refresh} />;
  }
  return { data: loaded?.data, show, refresh };
}
