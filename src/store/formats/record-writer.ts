// Writes the parts of a record, for the formats that store complete records.
import { createEmptyUsage } from "../../core/record.ts";
import type { Rollout } from "../../core/rollout.ts";
import { getSplit } from "../../core/seeds.ts";
import { createEncodedStrings, EncodedString } from "../../encoding/encoded-string.ts";
import type { TextWriter } from "../../encoding/text-writer.ts";
import type { Column, Columns, RowContext } from "./format.ts";
import type { JsonTranscript } from "./json-transcript.ts";

const JSON_FRAGMENTS = createEncodedStrings({
  rollout: ',"rollout":',
  policy: ',"policy":"',
  quote: '"',
  noMistakes: ',"mistakes":[]',
  mistakes: ',"mistakes":',
  reward: ',"reward":',
  metrics: ',"metrics":{',
  stopCondition: '},"stop_condition":"',
  task: ',"task":',
});

export const IDENTITY_COLUMNS: Columns = {
  env: "string",
  env_version: "int64",
  split: "string",
  seed: "int64",
  rollout: "int64",
  policy: "string",
};

export const MISTAKE_COLUMNS: Columns = { mistakes: [{ message: "int64", kind: "string" }] };

export function getModelColumns({ spec }: RowContext): Columns {
  const usage = Object.fromEntries(Object.keys(createEmptyUsage()).map((name): [string, Column] => [name, "int64"]));
  return spec.model ? { steps: "int64", usage, error: "string" } : {};
}

export function writeMistakes({ mistakes, out }: JsonTranscript): void {
  if (mistakes.length === 0) out.put(JSON_FRAGMENTS.noMistakes);
  else out.put(JSON_FRAGMENTS.mistakes).json(mistakes);
}

export class RecordWriter {
  private readonly prefixes: Record<"train" | "eval", EncodedString>;
  private readonly metricKeys: EncodedString[];

  constructor(
    { spec, metadata }: RowContext,
    private readonly out: TextWriter,
  ) {
    const prefix = `{"env":${JSON.stringify(spec.env)},"env_version":${spec.env_version},"split":`;
    this.prefixes = createEncodedStrings({ train: `${prefix}"train","seed":`, eval: `${prefix}"eval","seed":` });
    this.metricKeys = metadata.metrics.map(
      (name, index) => new EncodedString(`${index ? "," : ""}${JSON.stringify(name)}:`),
    );
  }

  /** Writes the opening brace and the fields of IDENTITY_COLUMNS. */
  writeIdentity({ seed, rollout, policy }: Rollout): void {
    this.out.put(this.prefixes[getSplit(seed)]).integer(seed).put(JSON_FRAGMENTS.rollout).integer(rollout);
    this.out.put(JSON_FRAGMENTS.policy).enterString().text(policy).leaveString().put(JSON_FRAGMENTS.quote);
  }

  writeMetrics({ scores }: Rollout): void {
    const { metricKeys, out } = this;
    for (let index = 0; index < metricKeys.length; index++) out.put(metricKeys[index]).number(scores[index + 1]);
  }

  writeResult(rollout: Rollout): void {
    this.out.put(JSON_FRAGMENTS.reward).number(rollout.scores[0]).put(JSON_FRAGMENTS.metrics);
    this.writeMetrics(rollout);
    this.out
      .put(JSON_FRAGMENTS.stopCondition)
      .enterString()
      .text(rollout.stopCondition)
      .leaveString()
      .put(JSON_FRAGMENTS.quote);
  }

  /** Writes the fields of a model's record, if any, and then the task. */
  writeTask(rollout: Rollout): void {
    if (rollout.model) this.out.text(`,${JSON.stringify(rollout.model).slice(1, -1)}`);
    rollout.writeTask(this.out.put(JSON_FRAGMENTS.task));
  }
}
