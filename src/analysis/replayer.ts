import { compileConditions } from "../core/conditions.ts";
import type { Diagnosis, Environment, Episode } from "../core/environment.ts";
import { RunError } from "../core/errors.ts";
import { type EpisodeRecord, EXTERNAL_STOP_CONDITIONS } from "../core/record.ts";
import { rescoreRecord } from "../rollout/replay.ts";
import { addEpisode } from "../stats/totals.ts";
import type { FindingsAccumulator } from "./findings.ts";

/** Some tools round a reward to ten decimal places when they save it. */
const ROUNDING_TOLERANCE = 1e-9;

/** Rescores stored records on one reused episode. Its members describe the most recently replayed record. */
export class Replayer {
  readonly episode: Episode;
  readonly scores: Float64Array;
  private readonly meetsConditions: (scores: Float64Array) => boolean;

  constructor(readonly environment: Environment) {
    this.episode = environment.createEpisode();
    this.scores = new Float64Array(environment.metrics.length + 1);
    this.meetsConditions = compileConditions(environment.cleanSuccess, environment.metrics);
  }

  get isCleanSuccess(): boolean {
    return this.meetsConditions(this.scores);
  }

  /** `afterStep` is called after each tool call, and after each turn without one. */
  replayRecord(record: EpisodeRecord, afterStep?: () => void): void {
    const { id, version, chat } = this.environment;
    if (record.env_version > version)
      throw new RunError(
        `the record has ${id} version ${record.env_version}, newer than the installed version ${version}; upgrade to score it`,
      );
    rescoreRecord(chat, this.episode, record, afterStep);
    this.episode.score(this.scores, 0);
  }

  /**
   * Returns the stored stop condition if it is external, which a replay cannot detect, and otherwise the replayed one.
   */
  getStopCondition({ stop_condition: storedCondition }: EpisodeRecord): string | null {
    return Object.values(EXTERNAL_STOP_CONDITIONS).includes(storedCondition)
      ? storedCondition
      : this.episode.stopCondition;
  }

  hasDifferentReward({ reward }: EpisodeRecord): boolean {
    return Math.abs(this.scores[0] - reward) > ROUNDING_TOLERANCE;
  }

  accumulateFindings(accumulator: FindingsAccumulator, record: EpisodeRecord): Diagnosis | undefined {
    const { episode, scores } = this;
    addEpisode(accumulator.totals, {
      scores,
      steps: episode.steps,
      stopCondition: this.getStopCondition(record) ?? "unfinished",
    });
    accumulator.failedCount += Number(!this.isCleanSuccess);
    accumulator.rescoredCount += Number(this.hasDifferentReward(record));
    const diagnosis = episode.diagnose?.();
    if (diagnosis) accumulator.addDiagnosis(diagnosis);
    return diagnosis;
  }
}
