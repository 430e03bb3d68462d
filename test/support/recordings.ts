// Writes the same files as `serve --out`, without starting a server.
import { planTasks } from "../../src/engine/plan/run-plan.ts";
import { Recording } from "../../src/server/recording.ts";

/** Appends `records` to the recording in `outputDirectory`, with `shardSize` records per file. Returns the warnings. */
export async function recordEpisodes(outputDirectory, records, { shardSize = 4, env = "pdf-form-fill", envArgs } = {}) {
  const { job } = await planTasks({ env, envArgs });
  const warnings = [];
  const recording = await Recording.open(
    outputDirectory,
    { ...job, spec: { ...job.spec, served: true, shard_examples: shardSize } },
    { onWarning: (warning) => warnings.push(warning), onFailure() {} },
  );
  for (const { rollout: _, ...record } of records)
    await recording.addRecord(JSON.stringify({ ...record, policy: "trainer" }));
  await recording.close();
  return warnings;
}
