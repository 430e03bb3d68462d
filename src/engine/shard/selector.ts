import { type Condition, compileConditions, parseCondition } from "../../core/conditions.ts";
import { RunError } from "../../core/errors.ts";
import { computeDigest, h64ToString } from "../../core/hash.ts";
import type { Rollout, TaskRollouts } from "../../core/rollout.ts";
import type { EnvironmentMetadata, OutputSpec } from "../../core/run-spec.ts";
import { getSplit } from "../../core/seeds.ts";
import { incrementCount } from "../../stats/counts.ts";
import { addEpisode, addErrors, addLength, type Totals } from "../../stats/totals.ts";
import type { RowSink } from "../../store/formats/format.ts";
import { FORMATS, keepsAllRecords } from "../../store/formats/index.ts";
import { rejectsEvalEpisodes } from "../plan/output-plan.ts";

/** The reasons for excluding an episode, other than a failed filter. The values are stored in manifests. */
export const EXCLUSION_REASONS = {
  hasError: "has an error",
  isEval: "an evaluation episode",
  hasNoAssistantMessage: "has no assistant message",
  isDuplicate: "identical to another rollout of its task",
  notClean: "not a clean success",
  hasMistakes: "holds a deliberate mistake",
  notBest: "not the best of its rollouts",
  notPaired: "in no pair of a better and a worse rollout",
};

interface RankedRollout {
  index: number;
  isClean: boolean;
  scores: Float64Array;
  hasMistakes: boolean;
  reason: string | null;
}

/** Positive if `a` ranks higher: first by clean success, then by reward. */
function compareRollouts(a: RankedRollout, b: RankedRollout): number {
  return Number(a.isClean) - Number(b.isClean) || a.scores[0] - b.scores[0];
}

/** Matches tool call ids. A provider makes them random, so they are ignored when rows are compared. */
const CALL_ID_PATTERN = /"tool_call_id":"[^"]*"|\{"id":"[^"]*","type":"function"/g;
const MAX_SHARD_WARNINGS = 3;

/** Runs each task's rollouts, counts all of them, and writes those that the selection keeps. */
export class Selector {
  /**
   * The error messages of the first MAX_SHARD_WARNINGS scripted episodes without a score, which are not written as
   * rows.
   */
  readonly warnings: string[] = [];
  private readonly rejectsEvalEpisodes: boolean;
  private readonly filters: Condition[];
  private readonly isClean: (scores: Float64Array) => boolean;

  /** If `rowSink` is null, the rollouts are only counted. */
  constructor(
    private readonly selection: OutputSpec,
    { metrics, clean_success }: EnvironmentMetadata,
    private readonly rowSink: RowSink | null,
    private readonly hasRandomCallIds: boolean,
  ) {
    this.rejectsEvalEpisodes = rejectsEvalEpisodes(selection);
    this.filters = selection.filters.map((text) => parseCondition(text, metrics));
    this.isClean = compileConditions(clean_success, metrics);
  }

  addGroup(group: TaskRollouts, totals: Totals): void {
    if (this.selection.keep !== "all") {
      this.addBestRollouts(group, totals);
      return;
    }
    const rowDigests = this.selection.deduplicate && group.size > 1 ? new Set<string>() : null;
    for (let index = 0; index < group.size; index++) this.addRollout(group.getRollout(index), totals, rowDigests);
  }

  /** Encoding a row and discarding it if it is excluded is cheaper than running every kept episode twice. */
  private addRollout(rollout: Rollout, totals: Totals, rowDigests: Set<string> | null): void {
    if (this.rowSink === null) rollout.run(null);
    else this.rowSink.addRow(rollout);
    this.addOutcome(totals, rollout);
    const reason =
      this.findExclusionReason(rollout) ??
      (rowDigests && this.isDuplicate(rowDigests) ? EXCLUSION_REASONS.isDuplicate : null);
    if (reason === null) {
      this.countRow(totals, rollout.scores);
    } else {
      this.rowSink?.undoRow();
      incrementCount(totals.filtered, reason);
    }
  }

  /** Adds the digest of the latest row to `rowDigests`, and returns whether it was already present. */
  private isDuplicate(rowDigests: Set<string>): boolean {
    const bytes = this.rowSink?.getRowBytes?.();
    if (bytes === undefined) return false;
    const digest = this.hasRandomCallIds
      ? h64ToString(bytes.toString().replace(CALL_ID_PATTERN, ""))
      : computeDigest(bytes);
    return rowDigests.size === rowDigests.add(digest).size;
  }

  private addOutcome(totals: Totals, rollout: Rollout): void {
    if (rollout.error || rollout.model?.error) addErrors(totals, 1);
    else addEpisode(totals, rollout);
    if (rollout.error && this.warnings.length < MAX_SHARD_WARNINGS)
      this.warnings.push(`seed ${rollout.seed}, rollout ${rollout.rollout} has no score: ${rollout.error}`);
  }

  private addBestRollouts(group: TaskRollouts, totals: Totals): void {
    const rankedRollouts = Array.from({ length: group.size }, (_, index) => {
      const rollout = group.getRollout(index);
      rollout.run(null);
      this.addOutcome(totals, rollout);
      return this.rankRollout(rollout, index);
    });
    const scoredRollouts = rankedRollouts.filter(
      ({ reason }) => reason !== EXCLUSION_REASONS.hasError && reason !== EXCLUSION_REASONS.hasNoAssistantMessage,
    );
    const sortedRollouts = scoredRollouts.toSorted(
      (a, b) => compareRollouts(b, a) || Number(a.hasMistakes) - Number(b.hasMistakes),
    );
    const keepsPair = this.selection.keep === "pair";
    const bestRollout = sortedRollouts.find(({ reason }) => reason === null);
    const worstRollout = sortedRollouts[sortedRollouts.length - 1];
    let selectedRollouts = bestRollout ? [bestRollout] : [];
    if (keepsPair)
      selectedRollouts =
        bestRollout && compareRollouts(bestRollout, worstRollout) > 0 ? [bestRollout, worstRollout] : [];
    for (const candidate of rankedRollouts) {
      if (!selectedRollouts.includes(candidate))
        incrementCount(
          totals.filtered,
          candidate.reason ?? (keepsPair ? EXCLUSION_REASONS.notPaired : EXCLUSION_REASONS.notBest),
        );
    }
    if (selectedRollouts.length === 0) return;
    const [getChosen, getRejected] = selectedRollouts.map((candidate) => () => this.createRerun(group, candidate));
    this.rowSink?.addRow(getChosen(), getRejected);
    this.countRow(totals, selectedRollouts[0].scores);
  }

  /**
   * Wraps the rollout so that its second run, which writes the transcript, throws if the result differs from
   * `firstResult`.
   */
  private createRerun(group: TaskRollouts, firstResult: RankedRollout): Rollout {
    const rollout = group.getRollout(firstResult.index);
    const run: Rollout["run"] = (transcript) => {
      rollout.run(transcript);
      const secondResult = this.rankRollout(rollout, firstResult.index);
      if (compareRollouts(firstResult, secondResult) === 0 && firstResult.reason === secondResult.reason) return;
      throw new RunError(
        `${rollout.policy} returned a different result on its second run; derive all randomness from the seed passed to reset()`,
      );
    };
    return Object.create(rollout, { run: { value: run } });
  }

  private rankRollout(rollout: Rollout, index: number): RankedRollout {
    const { scores, hasMistakes } = rollout;
    return {
      index,
      isClean: this.isClean(scores),
      scores: scores.slice(),
      hasMistakes,
      reason: this.findExclusionReason(rollout),
    };
  }

  private findExclusionReason({
    seed,
    scores,
    hasMistakes,
    model,
    error,
    hasNoAssistantMessage,
  }: Rollout): string | null {
    const { filters, selection } = this;
    if (model?.error) return keepsAllRecords(selection) ? null : EXCLUSION_REASONS.hasError;
    if (error) return EXCLUSION_REASONS.hasError;
    if (this.rejectsEvalEpisodes && getSplit(seed) === "eval") return EXCLUSION_REASONS.isEval;
    if (hasNoAssistantMessage && FORMATS[selection.format].purpose !== "records")
      return EXCLUSION_REASONS.hasNoAssistantMessage;
    for (let index = 0; index < filters.length; index++)
      if (!filters[index].test(scores)) return `fails ${filters[index].text}`;
    if (selection.clean_only && !this.isClean(scores)) return EXCLUSION_REASONS.notClean;
    return selection.without_mistakes && hasMistakes ? EXCLUSION_REASONS.hasMistakes : null;
  }

  private countRow(totals: Totals, scores: Float64Array): void {
    totals.rows++;
    if (this.rowSink === null) return;
    // The NaN scores of a failed episode are not summed.
    for (let index = 0; index < scores.length; index++) totals.row_sums[index] += scores[index] || 0;
    addLength(totals.row_bytes, this.rowSink.rowBytes);
    addLength(totals.row_messages, this.rowSink.rowMessages);
  }
}
