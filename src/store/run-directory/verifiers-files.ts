// verifiers reads one results file and one metadata file, so a finished run in its format has both beside its shards.
import { createReadStream } from "node:fs";
import { join } from "node:path";
import { toNamedMetrics } from "../../core/record.ts";
import { formatMix } from "../../core/run-spec.ts";
import { flattenTools } from "../formats/verifiers.ts";
import { type Manifest, type ShardEntry, type StoredFile, sumShardTotals } from "../manifest.ts";
import { ShardFile } from "../shard-file.ts";

export const RESULTS_FILE = "results.jsonl";
export const METADATA_FILE = "metadata.json";

export async function concatenateShards(
  directory: string,
  shards: readonly ShardEntry[],
  tempPath: string,
): Promise<StoredFile> {
  const outputFile = await ShardFile.create(tempPath);
  try {
    for (const { file } of shards) {
      if (file === undefined) continue;
      for await (const chunk of createReadStream(join(directory, file), { highWaterMark: 1 << 20 }))
        await outputFile.append(chunk);
    }
    return { file: RESULTS_FILE, ...(await outputFile.finish()) };
  } finally {
    await outputFile.close();
  }
}

export function formatMetadata(manifest: Manifest): string {
  const { spec, examples, summary, tools, metrics } = manifest;
  const { rows, row_sums, errors, episodes } = sumShardTotals(manifest);
  const means = row_sums.map((sum) => sum / Math.min(rows, episodes - errors));
  const metadata = {
    env_id: spec.env,
    env_args: spec.env_args,
    model: formatMix(spec.policies),
    base_url: "",
    num_examples: examples || rows,
    rollouts_per_example: spec.rollouts,
    sampling_args: spec.model?.sampling ?? {},
    time: 0,
    avg_reward: means[0],
    avg_metrics: toNamedMetrics(metrics, means),
    avg_error: summary.errors / summary.episodes,
    pass_at_k: {},
    pass_all_k: {},
    pass_threshold: 0.5,
    usage: null,
    version_info: { vf_version: "0.2.0", vf_commit: null, env_version: String(spec.env_version), env_commit: null },
    state_columns: [],
    tools: flattenTools(tools),
  };
  return `${JSON.stringify(metadata, null, 2)}\n`;
}
