import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { findFormViolation } from "../../bench/forms/invariants.ts";
import { HARDER_VARIANTS, HIGHER_TIER_VARIANTS } from "../../bench/forms/variants.ts";
import { Random } from "../../src/core/random.ts";
import { checkEnvironment, runToRecord } from "../../src/engine/contract-check.ts";
import { countLines, wrapLines } from "../../src/envs/form-fill/fit.ts";
import { measureText } from "../../src/envs/form-fill/font.ts";
import { US_LETTER } from "../../src/envs/form-fill/geometry.ts";
import { splitIntoParts } from "../../src/envs/form-fill/kinds.ts";
import { MeasuredText, TextSegment } from "../../src/envs/form-fill/measured-text.ts";
import { createMistake } from "../../src/envs/form-fill/policies/mistakes.ts";
import { ValueParts } from "../../src/envs/form-fill/value-parts.ts";
import { createEnvironment } from "../../src/envs/loader/registry.ts";
import { loadEnvironment } from "../../src/index.ts";
import { PolicyRunner } from "../../src/rollout/policy-runner.ts";
import { replayRecord } from "../../src/rollout/replay.ts";
import { generateForms, openForm } from "../support/forms.ts";
import { selectCount } from "../support/scale.ts";

const listToolNames = async (args) =>
  (await loadEnvironment("pdf-form-fill", args)).tools.map((tool) => tool.function.name);

/**
 * Opens a form with fields of `kind`. Also returns the first such field and a function that counts the successful
 * fields.
 */
async function openField(kind, seed = 1) {
  const form = await openForm(seed, { field_kinds: [kind] });
  const field = form.fields.find(({ parts }) => parts);
  return {
    ...form,
    field,
    parts: field.parts,
    countSucceededFields: () => form.session.result().metrics.fields_succeeded,
  };
}

describe.each(Object.entries({ ...HARDER_VARIANTS, ...HIGHER_TIER_VARIANTS }))("%s", (_, args) => {
  test("forms are valid, and the oracle and the solver score 1", async () => {
    for (const form of generateForms(selectCount({ unit: 40, full: 300 }), args))
      expect(findFormViolation(form, args.curriculum_tier ?? null)).toBeNull();
    const environment = await createEnvironment("pdf-form-fill", args);
    for (const policy of ["oracle", "solver"]) {
      const runner = new PolicyRunner(environment, policy);
      const failedSeeds = [...Array(selectCount({ unit: 100, full: 1000 })).keys()].filter(
        (seed) => runner.select(seed).run() || runner.scores[4] !== 1,
      );
      expect(failedSeeds).toEqual([]);
    }
  });

  test("scripted runs, chat runs and replay give the same results", async () => {
    const results = checkEnvironment(await createEnvironment("pdf-form-fill", args), [0, 1, 2, 3, 10_000, 10_001]);
    expect(results.filter(({ failure }) => failure !== null)).toEqual([]);
  });
});

test("forms of every kind can be generated with the minimum and maximum field counts", () => {
  for (const fieldCount of [4, 18]) {
    for (const args of Object.values(HARDER_VARIANTS)) {
      for (const form of generateForms(selectCount({ unit: 20, full: 100 }), {
        ...args,
        min_fields: fieldCount,
        max_fields: fieldCount,
      })) {
        expect(form.profile.length).toBe(fieldCount);
        expect(findFormViolation(form, null)).toBeNull();
      }
    }
  }
});

test("a tool exists only if its field kind is enabled, and a stored task retains its tools", async () => {
  const defaultToolNames = await listToolNames({});
  const listAddedTools = async (args) => (await listToolNames(args)).filter((name) => !defaultToolNames.includes(name));
  expect(await listAddedTools({ field_kinds: ["split", "empty", "text"] })).toEqual([]);
  expect(await listAddedTools({ field_kinds: ["radio", "comb"] })).toEqual(["set_checkbox", "write_cells"]);
  expect(await listAddedTools({ curriculum_tier: 5 })).toEqual(["set_checkbox", "write_multiline"]);

  const { callTool, fields } = await openForm(1);
  for (const args of [{ region_id: fields[0].region_id }, "not JSON"])
    expect(callTool("set_checkbox", args).error).toBe(
      `unknown tool "set_checkbox"; use one of ${defaultToolNames.join(", ")}`,
    );

  const record = runToRecord(
    new PolicyRunner(await createEnvironment("pdf-form-fill", { field_kinds: "all" }), "oracle"),
    3,
  );
  expect(replayRecord(await createEnvironment("pdf-form-fill", {}), record).result().reward).toBe(1);
});

test("a region rejects the other write tools, and the error names the correct tool", async () => {
  const { callTool, parts } = await openField("comb");
  const { region_id } = parts[0];
  expect(callTool("write_text", { region_id, text: "A", font_size: 10 }).error).toBe(
    `${region_id} is a comb region, which takes write_cells, not write_text`,
  );
  expect(callTool("inspect_regions").regions).toEqual([]);
});

test.each(["checkbox", "radio"])(
  "a %s question succeeds only if exactly the expected boxes are checked",
  async (kind) => {
    const { callTool, parts, countSucceededFields, session } = await openField(kind);
    const setCheckbox = ({ region_id }, checked) => callTool("set_checkbox", { region_id, checked });
    const [checkedParts, uncheckedParts] = ["X", ""].map((text) => parts.filter(({ expected }) => expected === text));
    expect(countSucceededFields()).toBe(0);
    for (const part of parts) expect(setCheckbox(part, true)).toEqual({ region_id: part.region_id, checked: true });
    expect(countSucceededFields()).toBe(0);
    for (const part of uncheckedParts) expect(setCheckbox(part, false).checked).toBe(false);
    expect(countSucceededFields()).toBe(1);
    expect(session.result().metrics.decoys_written).toBe(0);
    expect(callTool("inspect_regions").regions).toHaveLength(checkedParts.length);
    callTool("clear_region", { region_id: checkedParts[0].region_id });
    expect(countSucceededFields()).toBe(0);
  },
);

test("a comb expects the value's letters and digits, and overflows beyond its cell count", async () => {
  const { callTool, parts, field, countSucceededFields } = await openField("comb");
  const [{ region_id, cells, expected }] = parts;
  expect(expected).toBe(field.value.replace(/\W/g, ""));
  expect(callTool("write_cells", { region_id, text: "9".repeat(cells) }).overflow).toBe(false);
  expect(callTool("write_cells", { region_id, text: "9".repeat(cells + 1) }).overflow).toBe(true);
  callTool("write_cells", { region_id, text: `${expected} ` });
  expect(countSucceededFields()).toBe(0);
  callTool("write_cells", { region_id, text: expected });
  expect(countSucceededFields()).toBe(1);
});

test("a split value requires each part in a separate region", async () => {
  const { callTool, parts, field, countSucceededFields } = await openField("split");
  expect(parts.map(({ expected }) => expected)).toEqual(field.value.match(/\d+/g));
  expect(parts.map(({ bbox }) => bbox[0])).toEqual(parts.map(({ bbox }) => bbox[0]).sort());
  for (const { region_id, expected } of parts) {
    expect(countSucceededFields()).toBe(0);
    callTool("write_text", { region_id, text: expected, font_size: 10 });
  }
  expect(countSucceededFields()).toBe(1);
});

test("multiline text follows the size rule", async () => {
  let reducedSizeCount = 0;
  for (let seed = 0; seed < 30; seed++) {
    const { callTool, parts, countSucceededFields } = await openField("multiline", seed);
    const [{ region_id, expected: text, required_size: minFontSize, largest_fitting_size: maxFontSize }] = parts;
    reducedSizeCount += Number(minFontSize < 10);
    for (let font_size = 6; font_size <= 12; font_size++) {
      expect(callTool("write_multiline", { region_id, text, font_size }).overflow).toBe(font_size > maxFontSize);
      expect(countSucceededFields()).toBe(Number(font_size >= minFontSize && font_size <= maxFontSize));
    }
    expect(callTool("write_multiline", { region_id, text: "a\nb", font_size: 10 }).error).toMatch(/control character/);
  }
  expect(reducedSizeCount).toBeGreaterThan(0);
});

test("any text in a region that must stay empty fails its field", async () => {
  const { callTool, parts, field, countSucceededFields } = await openField("empty");
  expect(countSucceededFields()).toBe(0);
  callTool("write_text", { region_id: parts[0].region_id, text: field.value, font_size: parts[0].required_size });
  expect(countSucceededFields()).toBe(1);
  callTool("write_text", { region_id: parts[1].region_id, text: "n/a", font_size: 10 });
  expect(countSucceededFields()).toBe(0);
  callTool("clear_region", { region_id: parts[1].region_id });
  expect(countSucceededFields()).toBe(1);
});

test("wrapping preserves every word, and fills each line greedily", async () => {
  const wordsArbitrary = fc.array(fc.stringMatching(/^[a-zA-Zé,.]{0,14}$/), { minLength: 1, maxLength: 30 });
  const property = fc.property(
    wordsArbitrary,
    fc.integer({ min: 6, max: 12 }),
    fc.integer({ min: 40, max: 500 }),
    (wordList, fontSize, x1) => {
      const text = wordList.join(" ");
      const fitsWidth = (line) => (measureText(line) * fontSize) / 2048 <= x1 * 0.612 - 4;
      const lines = wrapLines(text, fontSize, { x0: 0, x1 }, US_LETTER);
      expect(lines.join(" ")).toBe(text);
      for (const [index, line] of lines.entries()) {
        expect(fitsWidth(line) || !line.includes(" ")).toBe(true);
        if (index > 0) expect(fitsWidth(`${lines[index - 1]} ${line.split(" ")[0]}`)).toBe(false);
      }
      expect(countLines(MeasuredText.fromString(text), fontSize, x1, US_LETTER) === lines.length).toBe(
        lines.every(fitsWidth),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: selectCount({ unit: 100, full: 500 }) });
});

test("a value's parts are independent of its segmentation", async () => {
  const property = fc.property(fc.array(fc.stringMatching(/^[a1é ()./-]{0,5}$/)), (texts) => {
    const concatenatedText = texts.reduce(
      (measuredText, text) => measuredText.add(new TextSegment(text)),
      new MeasuredText(),
    );
    const expected = splitIntoParts(texts.join(""));
    for (const value of [concatenatedText, MeasuredText.fromString(texts.join(""))]) {
      const splitValue = (isJoined) => {
        const { texts, partCount } = new ValueParts().splitValue(value, isJoined);
        return texts.slice(0, partCount).map(String);
      };
      expect(splitValue(false)).toEqual(expected);
      expect(splitValue(true).join("|")).toBe(expected.join(""));
    }
  });
  await fc.assert(property, { seed: 1, numRuns: selectCount({ unit: 100, full: 500 }) });
});

test("noisy makes kind-specific mistakes, each fails its field, and repairs restore the reward", async () => {
  const environment = await createEnvironment("pdf-form-fill", {
    field_kinds: "all",
    max_tool_calls: 200,
    max_turns: 201,
  });
  const generateRecords = (repair_rate) => {
    const runner = new PolicyRunner(environment, "noisy", { mistake_rate: 0.15, repair_rate });
    return Array.from({ length: 300 }, (_, seed) => runToRecord(runner, seed));
  };
  const unrepairedRecords = generateRecords(0);
  const kinds = new Set(unrepairedRecords.flatMap(({ mistakes }) => mistakes.map(({ kind }) => kind)));
  expect([...kinds]).toEqual(expect.arrayContaining(["wrong_option", "punctuation", "wrong_tool", "malformed"]));
  for (const { mistakes, reward } of unrepairedRecords)
    expect(reward < 1).toBe(mistakes.some(({ kind }) => kind !== "no_done"));
  expect(generateRecords(1).filter(({ reward, metrics }) => reward < 1 || metrics.decoys_written > 0)).toEqual([]);
});

test("a diagnosis names the failure cause of each kind", async () => {
  const environment = await createEnvironment("pdf-form-fill", { field_kinds: "all" });
  const runner = new PolicyRunner(environment, "noisy", { mistake_rate: 0.5, repair_rate: 0 });
  const causes = new Set();
  for (let seed = 0; seed < 200; seed++) {
    runner.select(seed).run();
    const { fields, decoys_written } = runner.episode.diagnose();
    expect(fields.filter(({ cause }) => cause === null)).toHaveLength(runner.scores[3]);
    expect(decoys_written).toHaveLength(runner.scores[5]);
    for (const { cause } of fields) causes.add(cause);
  }
  expect([...causes]).toEqual(expect.arrayContaining(["wrong_option", "not_empty", "wrong_value", "wrong_region"]));
});

test("an unknown field kind is rejected with the list of valid kinds", async () => {
  await expect(loadEnvironment("pdf-form-fill", { field_kinds: ["boxes"] })).rejects.toThrow(
    /one of text, checkbox, radio/,
  );
  await expect(loadEnvironment("pdf-form-fill", { field_kinds: "comb" })).rejects.toThrow(/"all" or an array/);
});

test("an option's position in its question is independent of the answer", () => {
  const isAnswerFirstSamples = [];
  for (const { profile, answers, nextPartIndexes, regions } of generateForms(selectCount({ unit: 500, full: 2000 }), {
    field_kinds: ["radio"],
  })) {
    const fieldIndex = profile.findIndex(({ name }) => name.text === "Applicant veteran");
    // A question's linked list of regions follows the order of its options: Yes, then No.
    if (fieldIndex !== -1)
      isAnswerFirstSamples.push(regions[answers[fieldIndex]].x0 < regions[nextPartIndexes[answers[fieldIndex]]].x0);
  }
  expect(isAnswerFirstSamples.filter(Boolean).length / isAnswerFirstSamples.length).toBeCloseTo(0.5, 1);
});

test("every policy stops at a small max_tool_calls", async () => {
  for (const max_tool_calls of [1, 2, 3, 9]) {
    const args = { field_kinds: "all", layouts: "procedural", max_tool_calls };
    const environment = await createEnvironment("pdf-form-fill", args);
    for (const policy of ["oracle", "solver", "noisy", "random"]) {
      const runner = new PolicyRunner(environment, policy);
      for (let seed = 0; seed < 20; seed++) expect(runToRecord(runner, seed).stop_condition).toBe("max_tool_calls");
    }
  }
});

test("noisy computes the available space for a value from the page width", () => {
  const regions = [{ id: 1, kind: "text", x0: 0, x1: 200 }];
  const createSizeMistake = (width) =>
    createMistake(
      "size",
      { view: { regions, size: { width } }, value: MeasuredText.fromString("Ten digits"), targetIndex: 0 },
      new Random(),
    );
  expect(createSizeMistake(612)).toMatchObject({ kind: "write_text" });
  expect(createSizeMistake(300)).toBeNull();
});

describe("a stored task", () => {
  async function replayModifiedTask(args, modifyTask) {
    const environment = await createEnvironment("pdf-form-fill", args);
    const record = runToRecord(new PolicyRunner(environment, "oracle"), 3);
    modifyTask(record.task);
    return replayRecord(environment, record).result().reward;
  }

  test("may have null for the columns of other kinds, as Arrow returns it", async () => {
    const addNulls = (task) => {
      Object.assign(task, { field_kinds: null, parts: null });
      Object.assign(task.regions, { kind: null, cells: null });
    };
    expect(await replayModifiedTask({}, addNulls)).toBe(1);
  });

  test.each([
    ["no parts", (task) => delete task.parts, "field_kinds needs parts"],
    ["no region kinds", (task) => delete task.regions.kind, "field_kinds needs parts and regions.kind"],
    ["no cells", (task) => delete task.regions.cells, "a comb has no cells"],
    ["blank answers", (task) => task.parts.text.fill(""), "a field has no expected text"],
  ])("with %s is rejected", async (_, corruptTask, message) => {
    await expect(replayModifiedTask({ field_kinds: "all" }, corruptTask)).rejects.toThrow(message);
  });
});
