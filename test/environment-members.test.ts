// The optional members of `Environment` that the engine and the analysis read.
import { readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { analyze } from "../src/analysis/analyze.ts";
import { planRun } from "../src/engine/plan/run-plan.ts";
import { TierEnvironments } from "../src/engine/shard/tiers.ts";
import { run } from "../src/index.ts";
import { createTempDirectory, writeTempFile } from "./support/files.ts";
import { useInlinePools } from "./support/inline-pools.ts";

useInlinePools();

const EXAMPLE_URL = pathToFileURL(resolve("examples/guess-number-contract.js")).href;

/** Writes a module that accepts any arguments, with `members` (source text) added to the example environment. */
function writeModule(members: string): string {
  return writeTempFile(
    `import create from ${JSON.stringify(EXAMPLE_URL)};
export default (args) => ({ ...create({}), args, ${members} });`,
    "env.mjs",
  );
}

test.each([
  ["", "curriculum_tier", "train_examples"],
  ['tierArg: "level", exampleCountArgs: ["size"]', "level", "size"],
])("a module with members {%s} gets its tier in %s, and %s is not in the spec", async (members, tierArg, countArg) => {
  const env = writeModule(members);
  const { job } = await planRun({ env, envArgs: { [countArg]: 3, other: 1 }, tiers: "2,full" });
  expect(job.spec.env_args).toEqual({ other: 1 });
  const { environments } = await TierEnvironments.open(job);
  expect(environments.map(({ args }) => args[tierArg])).toEqual([2, null]);
  await expect(planRun({ env, envArgs: { [tierArg]: 1 }, tiers: "2" })).rejects.toThrow(`${tierArg}, not both`);
});

test("--tiers is rejected for an environment without tierArg", async () => {
  await expect(planRun({ env: "pydantic-adherence", tiers: "1" })).rejects.toThrow("has no curriculum tiers");
});

test("analyze passes the module's episode instance to its renderer, and writes the rendered files", async () => {
  const env = writeModule(`loadRenderer: async () => ({
    originals: {},
    createEpisodeRenderer: (episode) => ({ renderFiles: async () => ({ txt: Buffer.from(episode.constructor.name) }) }),
  })`);
  const [runDirectory, outputDir] = [createTempDirectory(), createTempDirectory()];
  await run({ env, examples: 1, out: runDirectory });
  const { written } = await analyze(runDirectory, { env, outputDir });
  expect(readFileSync(join(outputDir, written[0].files[1]), "utf8")).toBe("GuessEpisode");
});
