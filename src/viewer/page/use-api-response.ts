import { useLayoutEffect, useState } from "preact/hooks";
import { formatQueryString, type Params } from "./hash-route.ts";

export interface ApiResponse<T> {
  /** Keeps the previous value while the next request is pending. */
  value?: T;
  error?: string;
  /** The URL of the request that produced `value` or `error`. */
  url?: string;
  /** Whether `url` is that of the latest request. */
  isFresh: boolean;
}

const MAX_POLL_INTERVAL_MS = 1500;

export function buildApiUrl(route: string, params: Params = {}): string {
  return `${location.pathname.replace(/\/$/, "")}/api/${route}${formatQueryString(params)}`;
}

export async function fetchJson<T>(url: string, signal?: AbortSignal): Promise<T> {
  const response = await fetch(url, { signal }).catch(() => {
    throw new Error("The viewer has stopped. Start it again with rollmill view, and open its new URL.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Polls `route` until the response is complete, that is, until its `share` is 1. */
export function useApiResponse<T extends object>(route: string, params: Params = {}): ApiResponse<T> {
  const url = buildApiUrl(route, params);
  const [latestResponse, setLatestResponse] = useState<{ url?: string; value?: T; error?: string }>({});
  // `useEffect` would delay the request until after the next paint.
  useLayoutEffect(() => {
    const abortController = new AbortController();
    const { signal } = abortController;
    async function pollUntilComplete(): Promise<void> {
      for (let intervalMs = 100; !signal.aborted; intervalMs = Math.min(intervalMs * 1.3, MAX_POLL_INTERVAL_MS)) {
        const value = await fetchJson<T & { share?: number }>(url, signal);
        setLatestResponse({ url, value });
        if ((value.share ?? 1) === 1) return;
        await new Promise((resolve) => setTimeout(resolve, intervalMs));
      }
    }
    pollUntilComplete().catch((error: Error) => signal.aborted || setLatestResponse({ url, error: error.message }));
    return () => abortController.abort();
  }, [url]);
  return { ...latestResponse, isFresh: latestResponse.url === url };
}
