import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../../api/client";
import type { PluginSummary } from "../../api/types";
import { Icon } from "../../ui/Icon";

// An img element cannot send the token, so each package's icon is fetched once and kept as a blob.
const urlsByDigest = new Map<string, Promise<string | undefined>>();

function iconUrl({ id, digest }: PluginSummary) {
  const url =
    urlsByDigest.get(digest) ??
    unwrap(api.GET("/v1/plugins/{id}/icon", { params: { path: { id } }, parseAs: "blob" })).then(
      URL.createObjectURL,
      () => void urlsByDigest.delete(digest),
    );
  urlsByDigest.set(digest, url);
  return url;
}

export function PluginIcon({ plugin, size }: { plugin: PluginSummary; size?: "large" }) {
  const [src, setSrc] = useState<string>();
  useEffect(() => {
    if (plugin.hasIcon) iconUrl(plugin).then(setSrc);
  }, [plugin.digest]);
  return <Icon name={plugin.name} src={plugin.hasIcon ? src : undefined} size={size} />;
}
