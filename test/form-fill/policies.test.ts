import { describe, expect, test } from "vitest";
import { h64ToString } from "../../src/core/hash.ts";
import { runThroughSession, runToRecord } from "../../src/engine/contract-check.ts";
import { createEnvironment } from "../../src/envs/form-fill/index.ts";
import { PolicyRunner } from "../../src/rollout/policy-runner.ts";
import { selectCount } from "../support/scale.ts";

function generateRecords(recordCount, policy, policyArgs = {}, envArgs = {}) {
  const runner = new PolicyRunner(createEnvironment(envArgs), policy, policyArgs);
  return Array.from({ length: recordCount }, (_, seed) => runToRecord(runner, seed));
}

const listToolNames = (record) =>
  record.messages.flatMap(({ tool_calls = [] }) => tool_calls.map((call) => call.function.name));
const computeMean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;

describe.each([{}, { min_fields: 4 }, { curriculum_tier: 0 }, { curriculum_tier: 1 }, { curriculum_tier: 2 }])(
  "with %j",
  (args) => {
    test.each(["oracle", "solver"])("the %s scores 1 and submits", (policy) => {
      const runner = new PolicyRunner(createEnvironment(args), policy);
      const outcomes = new Set();
      for (let seed = 0; seed < selectCount({ unit: 2000, full: 20_000 }); seed++) {
        runner.select(seed).run();
        outcomes.add(`${runner.scores[0]} ${runner.episode.stopCondition}`);
      }
      expect([...outcomes]).toEqual(["1 done"]);
    });

    test("the solver needs only the text of the messages", () => {
      const runner = new PolicyRunner(createEnvironment(args), "solver");
      for (let seed = 0; seed < selectCount({ unit: 30, full: 300 }); seed++)
        expect(runThroughSession(runner, seed).result().metrics.task_success).toBe(1);
    });
  },
);

test("the oracle writes each field once", () => {
  for (const { metrics } of generateRecords(50, "oracle"))
    expect(metrics.total_tool_calls).toBe(metrics.fields_succeeded + 2);
});

test("the solver reviews some forms, but always reserves a tool call for done", () => {
  expect(
    computeMean(generateRecords(600, "solver").map((record) => listToolNames(record).includes("inspect_regions"))),
  ).toBeCloseTo(0.25, 1);
  const lowBudgetRecords = generateRecords(20, "solver", { review_rate: 1 }, { curriculum_tier: 0, max_tool_calls: 6 });
  expect(lowBudgetRecords.map((record) => record.stop_condition)).toEqual(Array(20).fill("done"));
});

test("the random policy's mean reward is about 0.05", () => {
  expect(computeMean(generateRecords(1000, "random").map(({ reward }) => reward))).toBeCloseTo(0.05, 2);
});

describe("the noisy policy", () => {
  const getFieldMistakes = (record) => record.mistakes.filter(({ kind }) => kind !== "no_done");

  test("makes every kind of mistake at mistake_rate, each in a labelled message", () => {
    const records = generateRecords(selectCount({ unit: 200, full: 1000 }), "noisy", { mistake_rate: 0.2 });
    const kinds = new Set(records.flatMap(({ mistakes }) => mistakes.map(({ kind }) => kind)));
    expect([...kinds].sort()).toEqual(["alignment", "decoy", "malformed", "no_done", "size", "typo", "wrong_section"]);
    expect(
      computeMean(records.map((record) => getFieldMistakes(record).length / record.task.fields.name.length)),
    ).toBeCloseTo(0.2, 1.7);
    for (const { messages, mistakes } of records) {
      for (const { message, kind } of mistakes) {
        expect(messages[message].tool_calls?.length).toBe(kind === "no_done" ? undefined : 1);
        expect(messages[message + 1]?.content.startsWith('{"error"') ?? false).toBe(kind === "malformed");
      }
    }
  });

  test("labels every incorrect write as a mistake", () => {
    for (const { messages, mistakes, task } of generateRecords(selectCount({ unit: 100, full: 500 }), "noisy", {
      mistake_rate: 0.3,
    })) {
      for (const [index, { tool_calls }] of messages.entries()) {
        if (tool_calls?.[0].function.name !== "write_text" || mistakes.some(({ message }) => message === index))
          continue;
        const { region_id, text, align } = JSON.parse(tool_calls[0].function.arguments);
        expect([text, align]).toEqual([task.fields.value[task.fields.region.indexOf(region_id)], undefined]);
      }
    }
  });

  test("repairs every mistake at repair_rate 1, and clears a region only after inspect_regions", () => {
    const records = generateRecords(
      selectCount({ unit: 300, full: 3000 }),
      "noisy",
      { mistake_rate: 0.4, repair_rate: 1 },
      { max_tool_calls: 99, max_turns: 100 },
    );
    for (const record of records) {
      expect([record.reward, record.metrics.decoys_written]).toEqual([1, 0]);
      const calls = listToolNames(record);
      if (calls.includes("clear_region"))
        expect(calls.slice(0, calls.indexOf("clear_region"))).toContain("inspect_regions");
    }
    expect(records.some((record) => listToolNames(record).includes("clear_region"))).toBe(true);
  });

  test("loses reward for every mistake at repair_rate 0", () => {
    for (const record of generateRecords(selectCount({ unit: 200, full: 2000 }), "noisy", { repair_rate: 0 })) {
      const failedFieldCount = record.task.fields.name.length - record.metrics.fields_succeeded;
      expect(failedFieldCount).toBeGreaterThanOrEqual(getFieldMistakes(record).length);
      expect(failedFieldCount === 0).toBe(getFieldMistakes(record).length === 0);
    }
  });

  test("never repeats a write that overflowed", () => {
    for (const { messages, mistakes } of generateRecords(selectCount({ unit: 200, full: 1000 }), "noisy", {
      mistake_rate: 0.3,
    })) {
      const overflowedWrites = new Set();
      for (const [index, { tool_calls }] of messages.entries()) {
        if (tool_calls?.[0].function.name !== "write_text") continue;
        const writeArgs = tool_calls[0].function.arguments.replace(/,"align":"\w+"/, "");
        if (!mistakes.some(({ message }) => message === index)) expect(overflowedWrites).not.toContain(writeArgs);
        if (messages[index + 1].content.includes('"overflow":true')) overflowedWrites.add(writeArgs);
      }
    }
  });

  test("does not use its last tool call for an unnecessary review", () => {
    const records = generateRecords(50, "noisy", { mistake_rate: 0 }, { curriculum_tier: 0, max_tool_calls: 6 });
    expect(records.filter((record) => record.stop_condition !== "done")).toEqual([]);
  });

  test("also reviews forms without mistakes", () => {
    const records = generateRecords(400, "noisy", { mistake_rate: 0 });
    expect(computeMean(records.map((record) => listToolNames(record).includes("inspect_regions")))).toBeCloseTo(0.5, 1);
  });
});

test("the harder forms of version 2 are pinned", () => {
  const variants = [{ field_kinds: "all" }, { layouts: "procedural" }, { layouts: "procedural", curriculum_tier: 8 }];
  expect(
    variants.map((args) => h64ToString(JSON.stringify(generateRecords(200, "noisy", {}, args)))),
  ).toMatchInlineSnapshot(`
    [
      "10705ce2f6d4fcff",
      "cb4f5073a45d3bae",
      "8b9655d0155e5c4b",
    ]
  `);
});

// If one of these hashes or those above changes, a seed generates different output: increment the environment version
// when updating them.
test("version 2 is pinned", () => {
  const hashRecords = (...args) => h64ToString(JSON.stringify(generateRecords(300, ...args)));
  expect({
    version: createEnvironment({}).version,
    tools: h64ToString(JSON.stringify(createEnvironment({}).chat.tools)),
    policies: ["oracle", "solver", "noisy", "random"].map((policy) => hashRecords(policy)),
    tiers: [0, 1, 2].map((tier) => hashRecords("solver", {}, { curriculum_tier: tier })),
  }).toMatchInlineSnapshot(`
    {
      "policies": [
        "232428420c65dd08",
        "82c96f2207fbe6ce",
        "e31abf3f78c9a283",
        "378f0447a358d993",
      ],
      "tiers": [
        "81cdd27c7ec88e8e",
        "41709daf1b29e0be",
        "129fbdda0277f153",
      ],
      "tools": "e2b3ecf192440b95",
      "version": 2,
    }
  `);
});
