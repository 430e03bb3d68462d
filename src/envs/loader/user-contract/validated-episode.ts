import * as v from "valibot";
import type { Diagnosis, Episode } from "../../../core/environment.ts";
import { getErrorMessage, quoteValue } from "../../../core/errors.ts";
import type { TextWriter } from "../../../encoding/text-writer.ts";
import { captureText } from "./capture-text.ts";
import { createObjectSchema, type ModuleContract, SYNC_FUNCTION_SCHEMA } from "./module-contract.ts";

/** Twice the largest budget of a built-in environment. */
export const MAX_TURNS = 20_000;

export const EPISODE_SCHEMA = createObjectSchema({
  ...v.entriesFromList(["reset", "restore", "step", "endTurn", "score", "writeTask"], SYNC_FUNCTION_SCHEMA),
  diagnose: v.nullish(SYNC_FUNCTION_SCHEMA),
});
const STRING_SCHEMA = v.string("a string");
const DIAGNOSIS_SCHEMA = createObjectSchema({
  template: STRING_SCHEMA,
  fields: v.array(
    createObjectSchema({ name: STRING_SCHEMA, cause: v.nullable(v.string("a string or null")) }),
    "an array",
  ),
});

/** Delegates to a user's episode, and throws if a call violates the `Episode` contract. */
export class ValidatedEpisode implements Episode, Record<keyof Episode, unknown> {
  readonly diagnose: (() => Diagnosis) | undefined;
  private turnCount = 0;

  constructor(
    private readonly contract: ModuleContract,
    readonly source: Episode,
    /** "reward", followed by the metric names. */
    private readonly scoreNames: readonly string[],
  ) {
    this.diagnose = source.diagnose ? () => this.getDiagnosis() : undefined;
  }

  get view(): unknown {
    return this.contract.requireSync("view", this.source.view);
  }

  get stopCondition(): string | null {
    const { stopCondition } = this.source;
    if (stopCondition === null || (typeof stopCondition === "string" && stopCondition !== "")) return stopCondition;
    throw this.contract.createError(
      `stopCondition must be null or a non-empty string, got ${quoteValue(stopCondition)}`,
    );
  }

  get steps(): number {
    const { steps } = this.source;
    if (Number.isSafeInteger(steps) && steps >= 0) return steps;
    throw this.contract.createError(`steps must be an integer of at least 0, got ${quoteValue(steps)}`);
  }

  reset(seed: number): void {
    this.beginEpisode("reset", this.source.reset(seed));
  }

  restore(task: unknown): void {
    this.beginEpisode("restore", this.source.restore(task));
  }

  step(action: unknown): void {
    this.contract.requireSync("step", this.source.step(action));
  }

  endTurn(): void {
    this.contract.requireSync("endTurn", this.source.endTurn());
    if (++this.turnCount >= MAX_TURNS && this.stopCondition === null)
      throw this.contract.createError(`stopCondition is still null after ${MAX_TURNS} turns; every episode must end`);
  }

  score(out: Float64Array, offset: number): void {
    const { contract, scoreNames } = this;
    // `out` is reused, so an unwritten element would keep the previous episode's value.
    for (let index = 0; index < scoreNames.length; index++) out[offset + index] = Number.NaN;
    const result: unknown = contract.requireSync("score", this.source.score(out, offset));
    for (let index = 0; index < scoreNames.length; index++) {
      if (Number.isFinite(out[offset + index])) continue;
      const hint = result === undefined || result === out ? "" : "; its return value is ignored";
      throw contract.createError(
        `score() must write ${scoreNames[index]} to out[offset + ${index}], which is unwritten or not a finite number${hint}`,
      );
    }
  }

  writeTask(out: TextWriter): void {
    const json = captureText(this.contract, "writeTask", (writer) => this.source.writeTask(writer));
    try {
      JSON.parse(json);
    } catch (error) {
      throw this.contract.createError(`writeTask() must write one JSON value: ${getErrorMessage(error)}`);
    }
    // In valid JSON a line break is only whitespace, but it would split a JSONL record.
    out.text(json.replace(/[\r\n]/g, ""));
  }

  private beginEpisode(method: string, result: unknown): void {
    this.contract.requireSync(method, result);
    this.turnCount = 0;
    const { stopCondition } = this.source;
    if (stopCondition !== null)
      throw this.contract.createError(`stopCondition must be null after ${method}(), got ${quoteValue(stopCondition)}`);
  }

  private getDiagnosis(): Diagnosis {
    const diagnosis = this.contract.requireSync("diagnose", this.source.diagnose?.());
    this.contract.checkMembers("diagnosis", DIAGNOSIS_SCHEMA, diagnosis);
    return diagnosis as Diagnosis;
  }
}
