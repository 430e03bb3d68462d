import { describe, expect, test } from "vitest";
import { runToRecord } from "../../src/engine/contract-check.ts";
import { STRAY_WRITES_RULE } from "../../src/envs/form-fill/chat/prompt.ts";
import { createEnvironment } from "../../src/envs/form-fill/index.ts";
import { toFieldVerdict } from "../../src/envs/form-fill/render/verdicts.ts";
import { PolicyRunner } from "../../src/rollout/policy-runner.ts";
import { replayRecord } from "../../src/rollout/replay.ts";
import { Session } from "../../src/rollout/session.ts";
import { EnvironmentCache } from "../../src/server/sessions/environment-cache.ts";
import { createAllKindsForm, importTestForm } from "../import/support.ts";
import { createFunctionCall } from "../support/forms.ts";
import { collectRollouts } from "../support/runs.ts";

const env = "pdf-form-fill";

/** The regions of the test page, as [kind, option]. Region `rN` is entry N - 1. */
const REGIONS = [
  ...Array(10).fill(["text", ""]),
  ...Array(2).fill(["comb", ""]),
  ...Array(2).fill(["multiline", ""]),
  ...["Yes", "No", "Yes", "No", "YES", "No", "Other"].map((option) => ["radio", option]),
];
/** Each field's value, and the expected text of each of its regions. */
const FIELDS = {
  city: ["Oslo", { r1: "Oslo" }],
  birthplace: ["Oslo", { r2: "Oslo" }],
  initial: ["X", { r3: "X" }],
  zip: ["12345-6789", { r4: "12345-6789", r5: "" }],
  date: ["04/2032", { r6: "04", r7: "2032" }],
  code: ["NS-607", { r11: "NS607" }],
  note: ["See the attached page", { r13: "See the attached page" }],
  veteran: ["Yes", { r15: "X", r16: "" }],
  citizen: ["No", { r17: "", r18: "X" }],
};

function createTask(stray_writes) {
  const fields = Object.values(FIELDS);
  const parts = fields.flatMap(([, texts], fieldIndex) => Object.entries(texts).map((entry) => [fieldIndex, ...entry]));
  return {
    template: "test",
    curriculum_tier: null,
    max_turns: 51,
    max_tool_calls: 50,
    stray_writes,
    field_kinds: ["radio", "multiline", "comb", "split", "empty"],
    parts: Object.fromEntries(
      ["field", "region", "text"].map((name, columnIndex) => [name, parts.map((part) => part[columnIndex])]),
    ),
    fields: {
      name: Object.keys(FIELDS),
      value: fields.map(([value]) => value),
      region: fields.map(([, texts]) => Object.keys(texts)[0]),
    },
    regions: {
      id: REGIONS.map((_, index) => `r${index + 1}`),
      kind: REGIONS.map(([kind]) => kind),
      option: REGIONS.map(([, option]) => option),
      cells: REGIONS.map(([kind]) => (kind === "comb" ? 9 : 0)),
      bbox: REGIONS.map((_, index) => [100, index * 45, index === 9 ? 110 : 500, index * 45 + 40]),
    },
    labels: { text: ["Form"], role: ["title"], bbox: [[0, 0, 50, 10]] },
  };
}

function createWriteCall(kind, region_id, text, settings = {}) {
  if (kind === "radio" || kind === "checkbox") return createFunctionCall("set_checkbox", { region_id });
  if (kind === "comb") return createFunctionCall("write_cells", { region_id, text });
  return createFunctionCall(kind === "text" ? "write_text" : "write_multiline", {
    region_id,
    text,
    font_size: 10,
    ...settings,
  });
}

/** Fills in the test page correctly, applies `extraWrites`, and returns the diagnosis of each failed field. */
function runWithExtraWrites(task, extraWrites, settings) {
  const environment = createEnvironment({});
  const episode = environment.createEpisode();
  episode.restore(task);
  const session = new Session(environment, episode);
  const createCalls = (writes, settings) =>
    Object.entries(writes)
      .filter(([, text]) => text !== "")
      .map(([id, text]) => createWriteCall(REGIONS[id.slice(1) - 1][0], id, text, settings));
  const correctWrites = Object.assign({}, ...Object.values(FIELDS).map(([, texts]) => texts));
  const replies = session.send({
    tool_calls: [...createCalls(correctWrites), ...createCalls(extraWrites, settings), createFunctionCall("done")],
  });
  expect(replies.filter(({ content }) => content.includes('"error"'))).toEqual([]);
  const failures = episode.diagnose().fields.filter(({ cause }) => cause !== null);
  expect(session.result().metrics).toMatchObject({
    fields_succeeded: Object.keys(FIELDS).length - failures.length,
    task_success: Number(failures.length === 0),
  });
  return failures;
}

const getCauses = (failures) => Object.fromEntries(failures.map(({ name, cause }) => [name, cause]));

describe('with stray_writes "fail"', () => {
  const strayCause = "stray_write";

  test.each([
    ["two fields that share a value, each in its target region", {}, {}],
    ["a third copy of a shared value", { r8: "Oslo" }, { city: strayCause, birthplace: strayCause }],
    ["other text in a decoy", { r8: "Bergen", r9: "oslo" }, {}],
    ["a copy that overflows", { r10: "12345-6789" }, { zip: strayCause }],
    ["a copy in another field's region", { r3: "12345-6789" }, { initial: "wrong_value", zip: strayCause }],
    ["a copy in a region that must stay empty", { r5: "X" }, { initial: strayCause, zip: "not_empty" }],
    ["a line of text copied to a multiline region", { r14: "12345-6789" }, { zip: strayCause }],
    ["a line of text copied to a comb", { r12: "123456789" }, { zip: strayCause }],
    ["a line of text split across two boxes", { r8: "12345", r9: "6789" }, { zip: strayCause }],
    ["one word of a line of text", { r8: "12345" }, {}],
    ["a multiline value copied", { r14: "See the attached page" }, { note: strayCause }],
    ["a comb's value in another comb", { r12: "NS607" }, { code: strayCause }],
    ["a comb's value as a line of text", { r8: "NS-607" }, { code: strayCause }],
    ["one part of a split value", { r8: "2032" }, { date: strayCause }],
    ["a split value written in one region", { r8: "04/2032" }, { date: strayCause }],
    ["a split value in a comb", { r12: "042032" }, { date: strayCause }],
    ["the same option ticked in a decoy question", { r19: "X" }, { veteran: strayCause }],
    ["every option of a decoy question ticked", { r19: "X", r20: "X" }, { veteran: strayCause, citizen: strayCause }],
    ["another option ticked in a decoy question", { r21: "X" }, {}],
    ["every option of a required question ticked", { r16: "X" }, { veteran: "wrong_option" }],
    ["an option written as text", { r8: "Yes" }, { veteran: strayCause }],
    ["the text X, which is not a tick", { r8: "X" }, { initial: strayCause }],
  ])("%s", (_, extraWrites, expectedCauses) => {
    expect(getCauses(runWithExtraWrites(createTask("fail"), extraWrites))).toEqual(expectedCauses);
  });

  test("a copy counts at any size and alignment, and the diagnosis names its region", () => {
    const [field] = runWithExtraWrites(createTask("fail"), { r8: "12345-6789" }, { font_size: 6, align: "right" });
    expect(field).toMatchObject({ name: "zip", cause: strayCause, region_id: "r4", found_in: ["r8"] });
    expect(toFieldVerdict(field).reason).toBe("Also written in r8, where it does not belong");
  });

  test("a task with checkboxes and no options is rejected", () => {
    const task = createTask("fail");
    delete task.regions.option;
    expect(() => runWithExtraWrites(task, {})).toThrow("needs regions.option");
  });
});

test.each([undefined, null, "ignore"])("a task whose stray_writes is %s ignores copies", (rule) => {
  expect(runWithExtraWrites(createTask(rule), { r8: "Oslo", r12: "NS607", r19: "X" })).toEqual([]);
});

test.each([
  [{}, false],
  [{ field_kinds: ["text"], layouts: "templates" }, false],
  [{ curriculum_tier: 2, field_kinds: "all" }, false],
  [{ field_kinds: "all", stray_writes: "ignore" }, false],
  [{ stray_writes: "fail" }, true],
  [{ field_kinds: ["empty"] }, true],
  [{ curriculum_tier: 3 }, true],
  [{ layouts: "procedural" }, true],
  [{ layouts: "procedural", curriculum_tier: 0 }, true],
])("with %j, the task and the prompt have the rule: %s", (args, hasRule) => {
  const { task, messages } = runToRecord(new PolicyRunner(createEnvironment(args), "oracle"), 1);
  expect(task.stray_writes).toBe(hasRule ? "fail" : undefined);
  expect(messages[0].content.includes(STRAY_WRITES_RULE.text)).toBe(hasRule);
});

test("each tier of a mix and each server reset resolves the default separately", async () => {
  const templates = [(await importTestForm(await createAllKindsForm())).out];
  const records = await collectRollouts({ env, envArgs: { templates }, tiers: "0,3,full", examples: 40 });
  const rules = new Set(records.map(({ task }) => `${task.curriculum_tier} ${task.stray_writes}`));
  expect(rules).toEqual(new Set(["0 undefined", "3 fail", "null fail"]));

  const environmentCache = await EnvironmentCache.open({ env, envArgs: { curriculum_tier: 4 } });
  const getRule = async (request) =>
    runToRecord(new PolicyRunner((await environmentCache.resolveReset(request)).environment, "oracle"), 1).task
      .stray_writes;
  expect([await getRule({}), await getRule({ curriculum_tier: 1 })]).toEqual(["fail", undefined]);
});

test("one value in every region of an imported page fills 0 fields, or 1 field without the rule", async () => {
  const templates = [(await importTestForm(await createAllKindsForm())).out];
  const getSucceededCount = async (stray_writes) => {
    const environment = await createEnvironment({ templates, stray_writes });
    const { task } = runToRecord(new PolicyRunner(environment, "oracle"), 1);
    const value = task.fields.value[task.fields.name.indexOf("Given name")];
    const tool_calls = task.regions.id.map((id, index) => createWriteCall(task.regions.kind[index], id, value));
    return replayRecord(environment, { task, messages: [{ role: "assistant", tool_calls }] }).result().metrics
      .fields_succeeded;
  };
  expect([await getSucceededCount(null), await getSucceededCount("ignore")]).toEqual([0, 1]);
});

test("a generated task stores the option of every checkbox, and replays to the same reward", () => {
  const runner = new PolicyRunner(createEnvironment({ field_kinds: ["radio"] }), "random");
  for (let seed = 0; seed < 100; seed++) {
    const record = runToRecord(runner, seed);
    const { regions, parts, fields } = record.task;
    expect(regions.option.map((option) => option !== "")).toEqual(regions.kind.map((kind) => kind === "radio"));
    for (const [partIndex, id] of parts.region.entries()) {
      const option = regions.option[regions.id.indexOf(id)];
      if (option !== "") expect(option === fields.value[parts.field[partIndex]]).toBe(parts.text[partIndex] === "X");
    }
    expect(replayRecord(createEnvironment({}), record).result().reward).toBe(record.reward);
  }
});
