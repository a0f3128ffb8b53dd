import { useEffect, useState } from "preact/hooks";
import { api, unwrap } from "../api/client";

const mediaUrl = /cindy-media:\/\/blobs\/([\w-]+\.\w+)/g;

/** The names of the stored media that a text refers to. */
export function mediaIn(text: string): string[] {
  return [...new Set(Array.from(text.matchAll(mediaUrl), ([, name]) => name as string))];
}

/** A text with its references to stored media pointing at what `useMedia` loaded. */
export function withMedia(text: string, loaded: ReadonlyMap<string, string>): string {
  return text.replace(mediaUrl, (_, name) => loaded.get(name) ?? "data:,");
}

/** Blob addresses by name, since an img element cannot send the token. What cannot be loaded is left out. */
export function useMedia(names: string[]): ReadonlyMap<string, string> | undefined {
  const wanted = names.join();
  const [loaded, setLoaded] = useState<{ wanted: string; urls: Map<string, string> }>();
  useEffect(() => {
    const urls = new Map<string, string>();
    const abort = new AbortController();
    const { signal } = abort;
    const load = async (name: string) => {
      const blob = await unwrap(api.GET("/v1/media/{name}", { params: { path: { name } }, parseAs: "blob", signal }));
      if (!signal.aborted) urls.set(name, URL.createObjectURL(blob));
    };
    Promise.allSettled(names.map(load)).then(() => signal.aborted || setLoaded({ wanted, urls }));
    return () => {
      abort.abort();
      for (const url of urls.values()) URL.revokeObjectURL(url);
    };
  }, [wanted]);
  return loaded?.wanted === wanted ? loaded.urls : undefined;
}
