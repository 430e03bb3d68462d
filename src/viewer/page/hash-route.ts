// All view state is stored in the URL fragment.
import { useLayoutEffect, useState } from "preact/hooks";

export type Params = Record<string, string | number | undefined>;

export interface HashRoute {
  path: string[];
  params: Record<string, string>;
}

export function formatQueryString(params: Params): string {
  const entries = Object.entries(params).flatMap(([name, value]) =>
    value === undefined || value === "" ? [] : [[name, String(value)]],
  );
  return entries.length === 0 ? "" : `?${new URLSearchParams(entries)}`;
}

export function buildHref(path: string, params: Params = {}): string {
  return `#/${path}${formatQueryString(params)}`;
}

/** Browsers ignore or reject `history.replaceState` above a rate limit, which in Safari is 100 calls in ten seconds. */
const REPLACE_RATE_LIMIT = { maxCalls: 40, windowMs: 10_000, delayMs: 250 };
let recentReplaceCount = 0;
/** A route that is already rendered but not yet written to the browser history. */
let pendingReplace: { href: string; timer: number } | null = null;

addEventListener("hashchange", () => {
  clearTimeout(pendingReplace?.timer);
  pendingReplace = null;
});

/** Returns the current route, which may be newer than the latest render. */
export function getCurrentRoute(): HashRoute {
  const [, path, search] = /^#?\/?([^?]*)(.*)$/s.exec(pendingReplace?.href ?? location.hash) as RegExpExecArray;
  return { path: path.split("/"), params: Object.fromEntries(new URLSearchParams(search)) };
}

function replaceHistoryEntry(href: string): void {
  pendingReplace = null;
  recentReplaceCount++;
  setTimeout(() => recentReplaceCount--, REPLACE_RATE_LIMIT.windowMs);
  history.replaceState(null, "", href);
}

/** Navigates without adding a history entry, so that Back does not revisit every step. */
export function replaceRoute(href: string): void {
  clearTimeout(pendingReplace?.timer);
  if (recentReplaceCount < REPLACE_RATE_LIMIT.maxCalls) replaceHistoryEntry(href);
  else pendingReplace = { href, timer: window.setTimeout(() => replaceHistoryEntry(href), REPLACE_RATE_LIMIT.delayMs) };
  dispatchEvent(new Event("replace"));
}

export function useHashRoute(): HashRoute {
  const [route, setRoute] = useState(getCurrentRoute);
  useLayoutEffect(() => {
    const abortController = new AbortController();
    for (const eventName of ["hashchange", "replace"])
      addEventListener(eventName, () => setRoute(getCurrentRoute()), { signal: abortController.signal });
    return () => abortController.abort();
  }, []);
  return route;
}
