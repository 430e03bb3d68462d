// Navigates to the previous or next episode in the list that this episode was opened from.
import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import type { EpisodeList } from "../api.ts";
import { getCurrentRoute, type Params } from "./hash-route.ts";
import { buildEpisodeHref, buildPageHref } from "./list.tsx";
import { buildApiUrl, fetchJson, useApiResponse } from "./use-api-response.ts";
import { useKeys } from "./use-keys.ts";

export function EpisodeNavigation({ list, listIndex }: { list: Params; listIndex: number }): VNode {
  // An offset past the end returns the match count without sorting.
  const { value: episodeList } = useApiResponse<EpisodeList>("episodes", { ...list, offset: Number.MAX_SAFE_INTEGER });
  const lastIndex = (episodeList?.matches ?? Number.POSITIVE_INFINITY) - 1;
  /** Key events can arrive faster than responses, so each is relative to the pending target. */
  const pendingTarget = useRef<{ index: number } | null>(null);

  async function navigateBy(delta: number): Promise<void> {
    const startRoute = getCurrentRoute();
    const target = { index: (pendingTarget.current?.index ?? Number(startRoute.params.n)) + delta };
    if (!(target.index >= 0 && target.index <= lastIndex)) return;
    pendingTarget.current = target;
    const response = await fetchJson<EpisodeList>(
      buildApiUrl("episodes", { ...list, offset: target.index, limit: 1 }),
    ).catch(() => null);
    if (pendingTarget.current !== target) return;
    pendingTarget.current = null;
    // Ignores a late response if the user has navigated to another route.
    if (String(getCurrentRoute().path) !== String(startRoute.path)) return;
    // If the request failed, the list view displays the error.
    if (response === null) location.hash = buildPageHref(list, target.index);
    else if (response.episodes.length > 0) location.hash = buildEpisodeHref(response.episodes[0], list, target.index);
  }

  useKeys({ p: () => navigateBy(-1), n: () => navigateBy(1) });
  return (
    <>
      <button type="button" onClick={() => navigateBy(-1)} aria-disabled={listIndex === 0}>
        Previous <kbd>p</kbd>
      </button>
      <button type="button" onClick={() => navigateBy(1)} aria-disabled={listIndex >= lastIndex}>
        Next <kbd>n</kbd>
      </button>
    </>
  );
}
