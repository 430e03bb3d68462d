import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { run } from "../../../src/index.ts";
import { createTempDirectory, readManifest } from "../../support/files.ts";
import { startViewer } from "../../support/server.ts";

async function createShard(options) {
  const { out: runDirectory } = await run({
    env: "pdf-form-fill",
    policy: "solver",
    out: createTempDirectory(),
    ...options,
  });
  return { out: runDirectory, path: join(runDirectory, readManifest(runDirectory).shards[0].file) };
}

async function getWarnings(runDirectory, cacheDirectory = createTempDirectory()) {
  return (await (await startViewer(cacheDirectory, runDirectory)).fetchJson("overview")).warnings;
}

test.each([
  ["of the same size", 2, '"SOLVER"'],
  ["of another size, in several byte ranges", 200, '"another"'],
])(
  "a shard with the expected row count and modified content %s is reported, also from the cache",
  async (_, examples, policy) => {
    const [{ out: runDirectory, path }, cacheDirectory] = [await createShard({ examples }), createTempDirectory()];
    expect(await getWarnings(runDirectory, cacheDirectory)).toEqual([]);
    writeFileSync(path, readFileSync(path, "utf8").replace('"solver"', policy));
    const warning = `${path} does not match its digest; see rollmill verify`;
    expect([await getWarnings(runDirectory, cacheDirectory), await getWarnings(runDirectory, cacheDirectory)]).toEqual([
      [warning],
      [warning],
    ]);
  },
);

test("a decompressed shard is not reported as corrupt", async () => {
  const { out: runDirectory, path } = await createShard({ examples: 2, gzip: true });
  writeFileSync(path.replace(/\.gz$/, ""), gunzipSync(readFileSync(path)));
  rmSync(path);
  expect(await getWarnings(runDirectory)).toEqual([]);
});
