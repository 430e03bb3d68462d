import { describe, expect, test } from "vitest";
import { checkEnvironment, runToRecord } from "../src/engine/contract-check.ts";
import { createEnvironment, ENVIRONMENT_IDS } from "../src/envs/loader/registry.ts";
import { PolicyRunner } from "../src/rollout/policy-runner.ts";
import { replayRecord } from "../src/rollout/replay.ts";
import { useInlinePools } from "./support/inline-pools.ts";
import { selectCount } from "./support/scale.ts";

useInlinePools();

const SEEDS = Array.from({ length: selectCount({ unit: 8, full: 40 }) }, (_, index) => index * 500);
const findFailedChecks = (environment) =>
  checkEnvironment(environment, SEEDS).filter(({ failure }) => failure !== null);

test.each(ENVIRONMENT_IDS)("%s passes the contract check", async (id) => {
  expect(findFailedChecks(await createEnvironment(id, {}))).toEqual([]);
});

describe("the contract check detects", () => {
  async function listFailedCheckNames(createOverrides) {
    const environment = await createEnvironment("pdf-form-fill", {});
    const createEpisode = () => {
      const episode = environment.createEpisode();
      return Object.assign(episode, createOverrides(episode, Object.getPrototypeOf(episode)));
    };
    return [...new Set(findFailedChecks({ ...environment, createEpisode }).map(({ name }) => name))];
  }

  test("state that persists across reset", async () => {
    const names = await listFailedCheckNames((episode, prototype) => {
      let resetCount = 0;
      return { reset: (seed) => prototype.reset.call(episode, seed + resetCount++) };
    });
    expect(names).toContain("a reused episode equals a fresh one");
  });

  test("a stored task that differs from the executed one", async () => {
    const names = await listFailedCheckNames((episode, prototype) => ({
      restore: (task) => prototype.restore.call(episode, { ...task, max_tool_calls: 9 }),
    }));
    expect(names).toEqual(["replay agrees with scripted play"]);
  });

  test("a view that exposes more than the messages contain", async () => {
    const environment = await createEnvironment("pdf-form-fill", {});
    const chat = { ...environment.chat, writeUser: (_view, writer) => writer.text("Employee ID: 1") };
    expect(findFailedChecks({ ...environment, chat }).map(({ name }) => name)).toContain(
      "chat play agrees with scripted play",
    );
  });

  test("an oracle that cannot finish within max_tool_calls", async () => {
    const environment = await createEnvironment("pdf-form-fill", { max_tool_calls: 5 });
    expect(findFailedChecks(environment).map(({ name }) => name)).toEqual(["the oracle scores 1"]);
  });
});

test("replay scores the stored task, regardless of the arguments, and rejects a corrupted one", async () => {
  const record = runToRecord(new PolicyRunner(await createEnvironment("pdf-form-fill", { max_turns: 9 }), "solver"), 3);
  const otherEnvironment = await createEnvironment("pdf-form-fill", { curriculum_tier: 0 });
  expect(replayRecord(otherEnvironment, record).result()).toMatchObject({
    reward: record.reward,
    stop_condition: "max_turns",
  });
  record.task.regions.bbox.pop();
  expect(() => replayRecord(otherEnvironment, record)).toThrow("not a pdf-form-fill task: regions");
});
