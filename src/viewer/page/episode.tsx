import type { VNode } from "preact";
import type { EpisodeDetail } from "../api.ts";
import { LoadingStatus, Notice, Reward } from "./components.tsx";
import { EpisodeNavigation } from "./episode-navigation.tsx";
import { FormPane } from "./form.tsx";
import { countTokens, formatIdentifier, formatInteger, formatScore } from "./format.ts";
import { buildHref, getCurrentRoute, type Params, replaceRoute } from "./hash-route.ts";
import { buildPageHref, pickListParams } from "./list.tsx";
import { SourcePane } from "./source.tsx";
import { Transcript } from "./transcript.tsx";
import { buildApiUrl, useApiResponse } from "./use-api-response.ts";
import { useKeys } from "./use-keys.ts";

function EpisodeSummary({ detail }: { detail: EpisodeDetail }): VNode {
  const { seed, rollout, reward, policy, template, stop, usage, metrics } = detail;
  const metricsTooltip = Object.entries(metrics)
    .map(([name, value]) => `${name}: ${Number(value.toFixed(4))}`)
    .join("\n");
  return (
    <>
      <h1>
        Seed {seed} <span class="muted">rollout {rollout}</span>
      </h1>
      <span title={metricsTooltip}>
        <Reward value={reward} />
      </span>
      {[policy, template, `stop: ${formatIdentifier(stop)}`].map(
        (label) =>
          label && (
            <bdi key={label} class="chip">
              {label}
            </bdi>
          ),
      )}
      {usage && countTokens(usage) > 0 && (
        <span class="chip">
          {formatInteger(usage.prompt_tokens)} tokens in, {formatInteger(usage.completion_tokens)} out
        </span>
      )}
    </>
  );
}

export function EpisodeView({ seed, rollout, params }: { seed: string; rollout: string; params: Params }): VNode {
  const episodeKey = { run: params.run, seed, rollout, at: params.at };
  const { value: detail, error, url, isFresh } = useApiResponse<EpisodeDetail>("episode", episodeKey);
  const lastStep = detail?.steps.length ?? 0;
  const parseStep = (text: unknown): number =>
    Math.max(0, Math.min(lastStep, Math.floor(Number(text ?? lastStep)) || 0));
  const step = isFresh ? parseStep(params.step) : lastStep;
  function goToStep(targetStep: number): void {
    const currentRoute = getCurrentRoute();
    // Ignores the step while another episode is loading, because it would refer to the previous episode.
    if (isFresh && String(currentRoute.path) === `episode,${seed},${rollout}`)
      replaceRoute(buildHref(currentRoute.path.join("/"), { ...currentRoute.params, step: parseStep(targetStep) }));
  }
  // Reads the step from the route, because key events can arrive faster than renders.
  const createStepHandler = (delta: number) => () => goToStep(parseStep(getCurrentRoute().params.step) + delta);
  const [listQuery, listIndex] = [pickListParams(params), Number(params.n)];
  useKeys({
    ...{
      ArrowLeft: createStepHandler(-1),
      ArrowUp: createStepHandler(-1),
      k: createStepHandler(-1),
      ArrowRight: createStepHandler(1),
      ArrowDown: createStepHandler(1),
      j: createStepHandler(1),
    },
    ...{ Home: () => goToStep(0), End: () => goToStep(lastStep) },
  });
  if (!detail) return <LoadingStatus error={error} />;
  const { form, source, problem, stored_reward } = detail;
  return (
    <div class="episode" aria-busy={!isFresh}>
      <div class="facts">
        <a class="button" href={buildPageHref(listQuery, listIndex || 0)}>
          ‹ List
        </a>
        <EpisodeSummary detail={detail} />
        <span class="grow" />
        {listIndex >= 0 && <EpisodeNavigation list={listQuery} listIndex={listIndex} />}
        {form && (
          <a class="button primary" href={buildApiUrl("episode.pdf", episodeKey)} download>
            Download PDF
          </a>
        )}
      </div>
      {problem && <Notice kind="error">{problem}</Notice>}
      {stored_reward !== undefined && (
        <Notice kind="warning">The stored reward is {formatScore(stored_reward)}. The replayed reward is shown.</Notice>
      )}
      {form?.original === "missing" && (
        <Notice kind="warning">
          This form is drawn without its original page, whose PDF is missing or has changed. Name its template with
          --templates FILE.
        </Notice>
      )}
      <div class={form ? "panes three" : "panes"} key={url}>
        <section class="card pane" aria-label="Transcript">
          <div class="stepper">
            <button type="button" onClick={createStepHandler(-1)} aria-disabled={step === 0} aria-label="Step back">
              <kbd>←</kbd>
            </button>
            <button
              type="button"
              onClick={createStepHandler(1)}
              aria-disabled={step === lastStep}
              aria-label="Step forward"
            >
              <kbd>→</kbd>
            </button>
            <input
              type="range"
              min={0}
              max={lastStep}
              value={step}
              aria-label="Step"
              onInput={(event) => goToStep(Number(event.currentTarget.value))}
            />
            <span class="number" role="status">
              {step} of {lastStep}
            </span>
          </div>
          <Transcript detail={detail} step={step} goToStep={goToStep} />
        </section>
        {form && (
          <FormPane detail={detail} form={form} step={step} originalUrl={buildApiUrl("original.png", episodeKey)} />
        )}
        {source && <SourcePane source={source} />}
      </div>
    </div>
  );
}
