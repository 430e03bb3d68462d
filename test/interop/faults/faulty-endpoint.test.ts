import { expect, test } from "vitest";
import { Random } from "../../../src/core/random.ts";
import { createTempDirectory, readRows, spawnCli, spawnCliForJson } from "../../support/files.ts";
import {
  applyNonstandardEncoding,
  createScriptedModel,
  injectFault,
  startModelServer,
} from "../../support/model-server.ts";
import { waitUntil } from "../../support/until.ts";

const EPISODE_COUNT = 10_000;
const MAX_IN_FLIGHT = 600;
const KILL_COUNT = 5;
const SHORT_FORM_ARGS = { curriculum_tier: 1 };

test("with server faults and SIGKILL, none of 10,000 episodes is lost, duplicated or scored incorrectly", async () => {
  const { getCompletion, expected } = await createScriptedModel(
    { envArgs: SHORT_FORM_ARGS, examples: EPISODE_COUNT },
    applyNonstandardEncoding,
  );
  const random = new Random();
  random.seed(1);
  let [replyCount, faultCount] = [0, 0];
  const server = await startModelServer((body, response) => {
    if (!injectFault(response, () => random.nextInt(1e6) / 1e6, 0.05)) return ++replyCount && getCompletion(body);
    faultCount++;
  });
  const turnCount = [...expected.values()].reduce((sum, { turns }) => sum + turns, 0);
  const outputDirectory = createTempDirectory();
  const flags = [
    "-a",
    JSON.stringify(SHORT_FORM_ARGS),
    "-b",
    server.url,
    "-n",
    EPISODE_COUNT,
    "-c",
    MAX_IN_FLIGHT,
    // A reply that times out is also requested twice, so the timeout exceeds the latency of a loaded machine.
    "--timeout",
    8,
    "--out",
    outputDirectory,
    "--json",
  ];
  for (let killNumber = 1; killNumber <= KILL_COUNT; killNumber++) {
    const { child, exited } = spawnCli("eval", "pdf-form-fill", ...flags);
    await waitUntil(() => replyCount >= (turnCount * killNumber) / (KILL_COUNT + 1) || child.exitCode !== null);
    child.kill("SIGKILL");
    expect(await exited).toMatchObject({ signal: "SIGKILL" });
  }
  const { status, stdout } = await spawnCli("eval", "pdf-form-fill", ...flags).exited;
  expect([status, server.rejectedHistoryCount]).toEqual([0, 0]);
  expect(JSON.parse(stdout)).toMatchObject({ episodes: EPISODE_COUNT, errors: 0, usage: { requests: turnCount } });

  const rows = readRows(outputDirectory);
  expect(rows.map(({ seed }) => seed)).toEqual([...expected.keys()]);
  for (const { seed, reward, metrics, stop_condition } of rows)
    expect(expected.get(seed)).toMatchObject({ reward, metrics, stop_condition });
  expect(spawnCliForJson("verify", outputDirectory).ok).toBe(true);
  // Only a request that was in flight when the process was killed is repeated.
  expect(replyCount - turnCount).toBeLessThanOrEqual(KILL_COUNT * MAX_IN_FLIGHT);
  expect(faultCount).toBeGreaterThan(4000);
  console.log(`${turnCount} turns, ${faultCount} faults, ${replyCount - turnCount} replies requested twice`);
});
