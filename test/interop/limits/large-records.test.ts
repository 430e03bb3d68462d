import { join } from "node:path";
import { expect, test } from "vitest";
import { compare } from "../../../src/index.ts";
import { createTempDirectory } from "../../support/files.ts";
import { recordEpisodes } from "../../support/recordings.ts";
import { collectRollouts } from "../../support/runs.ts";

const SHARD_PATH = "data/part-00000.jsonl";
const RECORDS = await collectRollouts({
  env: "pdf-form-fill",
  envArgs: { curriculum_tier: 0 },
  policy: "oracle",
  examples: 2,
});

test("a recording with a record of 72 MB can be read", async () => {
  const outputDirectory = createTempDirectory();
  const messages = [...RECORDS[0].messages.slice(0, 2), { role: "assistant", content: "x".repeat(72e6) }];
  await recordEpisodes(outputDirectory, [{ ...RECORDS[0], messages }, RECORDS[1]]);
  expect((await compare(outputDirectory, join(outputDirectory, SHARD_PATH), { workers: 1 })).common_seeds).toBe(2);
});
