import * as v from "valibot";
import { parseCondition } from "../../core/conditions.ts";
import { UsageError } from "../../core/errors.ts";
import { getEntryByName } from "../../core/names.ts";
import type { EnvironmentMetadata, FormatName, OutputSpec, RunSpec } from "../../core/run-spec.ts";
import { FORMATS } from "../../store/formats/index.ts";

/** The options of `run` and `exportRun` that select and encode episodes. */
export interface OutputOptions {
  format?: FormatName;
  gzip?: boolean;
  /** Conditions such as "reward>=0.9". An episode must meet them all. */
  filter?: string[];
  /** Keeps only the best of each example's rollouts. */
  best?: boolean;
  keepFailures?: boolean;
  keepMistakes?: boolean;
  allowEval?: boolean;
}

const FLAG_SCHEMA = v.optional(v.boolean("true or false"));

export const OUTPUT_OPTION_SCHEMAS = {
  format: v.optional(v.string("a format's name")),
  gzip: FLAG_SCHEMA,
  filter: v.optional(v.array(v.string("a string"), "an array of conditions")),
  best: FLAG_SCHEMA,
  keepFailures: FLAG_SCHEMA,
  keepMistakes: FLAG_SCHEMA,
  allowEval: FLAG_SCHEMA,
};

export function planOutput(options: OutputOptions, { metrics }: EnvironmentMetadata): OutputSpec {
  const { format = "jsonl", gzip = false } = options;
  const { purpose, masksMistakes } = getEntryByName("format", format, FORMATS);
  if (gzip && format === "verifiers")
    throw new UsageError("verifiers reads only an uncompressed results.jsonl; remove --gzip");
  if (options.best && purpose === "preference")
    throw new UsageError("dpo already selects the best rollout; remove --best");
  const isForTraining = purpose !== "records";
  return {
    format,
    gzip,
    filters: [...new Set(options.filter?.map((text) => parseCondition(text, metrics).text))].sort(),
    clean_only: isForTraining && !options.keepFailures,
    without_mistakes: isForTraining && !masksMistakes && !options.keepMistakes,
    keep: purpose === "preference" ? "pair" : options.best ? "best" : "all",
    allow_eval: isForTraining && Boolean(options.allowEval),
    ...(purpose === "sft" && { deduplicate: true }),
  };
}

export function rejectsEvalEpisodes({ format, allow_eval }: OutputSpec): boolean {
  return FORMATS[format].purpose !== "records" && !allow_eval;
}

/** Whether the output requires the rollouts of each task to be processed as a group. */
export function comparesRollouts({ keep, deduplicate }: OutputSpec): boolean {
  return keep !== "all" || deduplicate === true;
}

function hasSharedSplits({ dataset, env_args, env_module, env_version }: RunSpec): boolean {
  // Version 1 of the built-in environments did not record whether `holdout` was given.
  const isVersion1 = !env_module && env_version === 1 && dataset?.digest !== undefined;
  return isVersion1 ? !env_args.holdout : dataset?.shared_splits === true;
}

/** Throws a UsageError if the train split contains the evaluation tasks. */
export function checkHoldout(spec: RunSpec): void {
  if (spec.split !== "train" || !hasSharedSplits(spec)) return;
  throw new UsageError(
    `the train and eval splits of ${spec.dataset?.name} overlap, so training episodes would be evaluation episodes; ` +
      `${spec.source ? "export the directory of a run that was made with" : "pass"} -a '{"holdout": 0.1}' to reserve a fraction for evaluation (0 reserves none), or add --allow-eval`,
  );
}

/** Rejects, before any work is done, an output format that is invalid for these episodes. */
export function checkOutput(output: OutputSpec, { split, rollouts }: { split: string; rollouts: number }): void {
  if (split === "eval" && rejectsEvalEpisodes(output)) {
    throw new UsageError(
      `${output.format} is a training format, and these are evaluation episodes; use the train split, or --allow-eval`,
    );
  }
  if (output.keep === "pair" && rollouts < 2) {
    throw new UsageError("dpo pairs a better and a worse rollout of one task, so it needs a run with -r 2 or more");
  }
}
