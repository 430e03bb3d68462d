import type { FileSegment } from "../../store/readers/file-segment.ts";
import { describeFile } from "../../store/readers/results.ts";
import type { EpisodeLog } from "../../store/run-directory/episode-log.ts";
import type { ShardResult } from "./shard-writer.ts";

/**
 * Closes a shard's log, and encodes its records with `exportSegment`. Committing the result deletes a redundant log.
 */
export async function finalizeLog(
  log: EpisodeLog,
  exportSegment: (segment: FileSegment) => Promise<ShardResult>,
): Promise<ShardResult> {
  await log.close();
  return exportSegment({ ...(await describeFile(log.path)), encoding: "log" });
}
