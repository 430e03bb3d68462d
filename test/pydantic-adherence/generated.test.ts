import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { SPLITS, seedAt } from "../../src/core/seeds.ts";
import { DIFFICULTIES, generateTask } from "../../src/envs/pydantic-adherence/generator/index.ts";
import { compilePydantic } from "../../src/pydantic/index.ts";
import { createEdgeCaseReply, listMembers, NON_FINITE_VALUES, replaceMember } from "../pydantic/edge-cases.ts";
import { selectCount } from "../support/scale.ts";

const generateTasks = (difficulty, taskCount, split = "train") =>
  Array.from({ length: taskCount }, (_, index) => generateTask(seedAt(split, index), difficulty));
const TASKS = DIFFICULTIES.flatMap((difficulty) => generateTasks(difficulty, selectCount({ unit: 15, full: 150 })));

function sampleMistakes(task, mistakeCount) {
  const random = new Random();
  random.seed(task.source.length);
  return Array.from({ length: mistakeCount }, () => task.sampleMistake(random));
}

const findCaptures = (text, pattern) => [...text.matchAll(pattern)].map((match) => match[1]);

test("the answer passes, and an empty object and every mistake fail validation", () => {
  for (const task of TASKS) {
    const model = compilePydantic(task.source, task.modelName);
    expect(model.check(task.answer), task.source).toEqual({ ok: true });
    for (const { kind, reply } of [{ kind: "empty", reply: "{}" }, ...sampleMistakes(task, 12)])
      expect(model.check(reply).error, `${kind}: ${reply}\n${task.source}`).toMatch(/^\d+ validation error/);
  }
});

test("every edge case gets a verdict, within the limits", () => {
  const random = new Random();
  random.seed(1);
  for (const { source, modelName, answer } of TASKS) {
    const model = compilePydantic(source, modelName);
    for (let caseIndex = 0; caseIndex < 10; caseIndex++) {
      const reply = createEdgeCaseReply(answer, random);
      // Only the repr of a deeply nested invalid value exceeds a limit.
      expect(model.check(reply).error ?? "").not.toMatch(/could not be checked: (?!.*levels deep)/);
    }
  }
});

test("no numeric value accepts NaN, an infinity or an overflow", () => {
  for (const { source, modelName, answer } of TASKS.filter((_, index) => index % 3 === 0)) {
    const model = compilePydantic(source, modelName);
    const isAccepted = (path, json) => model.check(replaceMember(answer, path, json)).ok;
    const paths = listMembers(JSON.parse(answer))
      .filter(
        ({ path, value }) =>
          /^-?[\d.]+$/.test(JSON.stringify(value).replaceAll('"', "")) && !isAccepted(path, '"text"'),
      )
      .map(({ path }) => path);
    for (const path of paths)
      expect(
        NON_FINITE_VALUES.filter((json) => isAccepted(path, json)),
        `${path}\n${source}`,
      ).toEqual([]);
  }
});

test("every Decimal has max_digits, so that no term of a sum is lost to rounding", () => {
  for (const { source } of TASKS) expect(source).not.toMatch(/(?<!max_digits=\d+,\s+)decimal_places/);
});

test("a mistake's kind names the error that it causes", () => {
  const errorPatterns = {
    missing_field: /type=(missing|union_tag_not_found)/,
    name_for_alias: /type=missing/,
    extra_key: /type=extra_forbidden/,
    too_many_decimals: /type=decimal_max_places/,
    pattern_mismatch: /type=string_pattern_mismatch|Value error, invalid/,
    wrong_checksum: /Luhn|check digit/,
    wrong_total: /should be|add up|sum to/,
    overlapping_items: /overlap/,
    missing_dependent_field: /is required|exactly one/,
  };
  const seenKinds = new Set();
  for (const task of TASKS) {
    const model = compilePydantic(task.source, task.modelName);
    for (const { kind, reply } of sampleMistakes(task, 12)) {
      expect(kind).toMatch(/^[a-z]+(_[a-z]+)+$/);
      if (errorPatterns[kind]) expect(model.check(reply).error).toMatch(errorPatterns[kind]);
      seenKinds.add(kind);
    }
  }
  expect([...seenKinds]).toEqual(expect.arrayContaining(Object.keys(errorPatterns)));
});

test("a seed always generates the same task, regardless of previously sampled mistakes", () => {
  const [firstTask, secondTask] = [generateTask(2 ** 52, "hard"), generateTask(2 ** 52, "hard")];
  sampleMistakes(firstTask, 50);
  expect(sampleMistakes(firstTask, 10)).toEqual(sampleMistakes(secondTask, 10));
  expect([firstTask.prompt, firstTask.answer]).toEqual([secondTask.prompt, secondTask.answer]);
});

test.each(DIFFICULTIES)("no two %s tasks share a source, within or across splits", (difficulty) => {
  const tasks = SPLITS.flatMap((split) => generateTasks(difficulty, selectCount({ unit: 100, full: 1000 }), split));
  expect(new Set(tasks.map(({ source }) => source)).size).toBe(tasks.length);
  expect(new Set(tasks.map(({ domain }) => domain)).size).toBeGreaterThanOrEqual(20);
});

test("harder tasks have longer sources and answers, and more models and validators", () => {
  const sizeMetrics = [
    ({ source }) => source.length,
    ({ source }) => source.split("(BaseModel)").length - 1,
    ({ source }) => source.split("_validator(").length - 1,
    ({ answer }) => answer.length,
  ];
  for (const measureTask of sizeMetrics) {
    const [easyTotal, mediumTotal, hardTotal] = DIFFICULTIES.map((difficulty) =>
      generateTasks(difficulty, selectCount({ unit: 25, full: 100 })).reduce((sum, task) => sum + measureTask(task), 0),
    );
    expect(mediumTotal).toBeGreaterThan(1.3 * easyTotal);
    expect(hardTotal).toBeGreaterThan(1.3 * mediumTotal);
  }
});

test("a source has a validator, no unused import, no duplicate name and no clock access", () => {
  for (const { source, prompt, modelName } of TASKS) {
    const imports = findCaptures(source, /\bimport (\([^)]*\)|.*)/g).flatMap((names) => names.match(/\w+/g));
    expect(imports.filter((name) => source.split(new RegExp(`\\b${name}\\b`)).length < 3)).toEqual([]);
    const globals = findCaptures(source, /^(?:class )?(\w+)(?:\(| =)/gm);
    const members = source.split(/^class /m).map((body) => findCaptures(body, /^ {4}(?:def )?(\w+)[:(]/gm));
    for (const names of [globals, ...members]) expect(names).toEqual([...new Set(names)]);
    expect(source).toMatch(/@(field|model)_validator/);
    expect(source).not.toMatch(/\b(now|today)\(/);
    expect(prompt).toContain(source);
    expect(globals).toContain(modelName);
  }
});
