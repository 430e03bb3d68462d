import { RunError } from "../core/errors.ts";
import type { Message, Tool } from "../core/messages.ts";
import type { EpisodeRecord, Mistake } from "../core/record.ts";
import type { Rollout } from "../core/rollout.ts";
import type { Transcript } from "../core/transcript.ts";
import type { TextWriter } from "../encoding/text-writer.ts";

export function writeMessages(
  messages: readonly Message[],
  mistakes: readonly Mistake[],
  transcript: Transcript,
): void {
  transcript.begin();
  for (const [index, message] of messages.entries()) {
    transcript.add(message, mistakes.find((mistake) => mistake.message === index)?.kind);
  }
  transcript.end();
}

export function getScores(record: EpisodeRecord, metrics: readonly string[]): Float64Array {
  return Float64Array.of(record.reward, ...metrics.map((name) => record.metrics[name]));
}

/** Wraps a record so that any format can encode it. */
export function toStoredRollout(record: EpisodeRecord, metrics: readonly string[], tools: readonly Tool[]): Rollout {
  const { seed, rollout, policy, messages, mistakes, steps = 0, usage, error = null } = record;
  const missingMetric = metrics.find((name) => !error && typeof record.metrics[name] !== "number");
  if (missingMetric !== undefined) throw new RunError(`the record of seed ${seed} lacks the metric ${missingMetric}`);
  return {
    seed,
    rollout,
    policy,
    tools,
    scores: error ? getScores(record, metrics).fill(Number.NaN) : getScores(record, metrics),
    stopCondition: record.stop_condition,
    // Only a model's record stores its step count.
    steps,
    model: usage && { steps, usage, error },
    hasNoAssistantMessage: !messages.some(({ role }) => role === "assistant"),
    hasMistakes: mistakes.length > 0,
    run(transcript?: Transcript | null): void {
      if (transcript) writeMessages(messages, mistakes, transcript);
    },
    writeTask(out: TextWriter): void {
      out.json(record.task);
    },
  };
}
