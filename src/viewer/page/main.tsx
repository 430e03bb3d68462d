import { render, type VNode } from "preact";
import { useEffect } from "preact/hooks";
import type { RunInfo } from "../api.ts";
import { ComparisonView } from "./comparison.tsx";
import { LoadingStatus, Notice } from "./components.tsx";
import { EpisodeView } from "./episode.tsx";
import { buildHref, type HashRoute, useHashRoute } from "./hash-route.ts";
import { ListView } from "./list.tsx";
import { OverviewView } from "./overview.tsx";
import { useApiResponse } from "./use-api-response.ts";

function RouteView({ route: { path, params }, runs, run }: { route: HashRoute; runs: RunInfo[]; run: RunInfo }): VNode {
  if (path[0] === "") {
    return (
      <>
        {runs.length === 2 && <ComparisonView />}
        <OverviewView key={params.run} run={params.run} info={run} />
      </>
    );
  }
  if (path[0] === "episodes") return <ListView key={params.run} params={params} />;
  if (path[0] === "episode") return <EpisodeView seed={path[1]} rollout={path[2]} params={params} />;
  return <Notice kind="error">There is no such view.</Notice>;
}

function App(): VNode {
  const route = useHashRoute();
  const { value: runs, error } = useApiResponse<RunInfo[]>("runs");
  const { path, params } = route;
  const selectedRunIndex = params.run === "b" && runs?.length === 2 ? 1 : 0;
  const run = runs?.[selectedRunIndex];
  useEffect(() => {
    const viewTitle = path[0] === "episode" ? `Seed ${path[1]}` : path[0] === "episodes" ? "Episodes" : "Overview";
    document.title = `${viewTitle} · ${run?.name ?? "rollmill"}`;
  }, [path, run]);
  useEffect(() => void scrollTo(0, 0), [path[0], params.page]);
  if (!runs || !run) return <LoadingStatus error={error} />;
  const toAriaCurrent = (isCurrent: boolean): "page" | undefined => (isCurrent ? "page" : undefined);
  return (
    <>
      <header class="top">
        <a class="brand" href={buildHref("", { run: params.run })}>
          <img src="/icon.svg" alt="" /> rollmill
        </a>
        <nav aria-label="Views">
          <a href={buildHref("", { run: params.run })} aria-current={toAriaCurrent(path[0] === "")}>
            Overview
          </a>
          <a href={buildHref("episodes", { run: params.run })} aria-current={toAriaCurrent(path[0] !== "")}>
            Episodes
          </a>
        </nav>
        <span class="muted env">{run.env}</span>
        <nav class="runs" aria-label="Runs">
          {runs.map(({ name, policy }, index) => (
            <a
              key={index}
              href={buildHref(path.join("/"), {
                ...params,
                run: index === 0 ? undefined : "b",
                at: undefined,
                n: undefined,
                step: undefined,
              })}
              aria-current={toAriaCurrent(index === selectedRunIndex)}
            >
              {runs.length === 2 && <b>{"AB"[index]}</b>} <bdi>{name}</bdi> <bdi class="muted">{policy}</bdi>
            </a>
          ))}
        </nav>
      </header>
      <main class={path[0] === "episode" ? "full" : ""}>
        <RouteView route={route} runs={runs} run={run} />
      </main>
    </>
  );
}

render(<App />, document.body);
