import { describe, expect, test } from "vitest";
import { computeContentKey, computeFittingSizes, findFormViolation } from "../../bench/forms/invariants.ts";
import { scoreShortcuts } from "../../bench/forms/shortcuts.ts";
import { findUnsupportedCodePoint, measureText } from "../../src/envs/form-fill/font.ts";
import { getAnswerRegion } from "../../src/envs/form-fill/form.ts";
import { FAMILY_NAMES, GIVEN_NAMES } from "../../src/envs/form-fill/generator/vocabulary.ts";
import { generateForms } from "../support/forms.ts";
import { selectCount } from "../support/scale.ts";

test.each([
  {},
  { min_fields: 4, max_fields: 11 },
  { min_fields: 18 },
  { curriculum_tier: 0 },
  { curriculum_tier: 1 },
  { curriculum_tier: 2 },
])("forms are distinct and satisfy the invariants with %j", (args) => {
  const formCount = selectCount({ unit: 500, full: 5000 });
  const contentKeys = new Set();
  const violations = new Set();
  for (const form of generateForms(formCount, args)) {
    violations.add(findFormViolation(form, args.curriculum_tier ?? null));
    contentKeys.add(computeContentKey(form));
  }
  expect([...violations]).toEqual([null]);
  expect(contentKeys.size).toBe(formCount);
});

test("the invariants detect an invalid form", () => {
  const [form] = generateForms(1);
  Object.assign(form.regions[0], { ...form.regions[1], id: 99 });
  expect(findFormViolation(form, null)).toBe("two boxes overlap");
});

test("forms cover the field catalog, the templates and every field count, with more decoys for more fields", () => {
  const [names, templates, decoyCountByFieldCount] = [new Set(), new Set(), {}];
  for (const { profile, template, regions } of generateForms(1000, { min_fields: 4 })) {
    for (const { name } of profile) names.add(name.text);
    templates.add(template);
    decoyCountByFieldCount[profile.length] = regions.length - profile.length;
  }
  expect([names.size, templates.size]).toEqual([18, 6]);
  expect(Object.values(decoyCountByFieldCount)).toEqual([2, 2, 2, 2, 3, 3, 3, 4, 4, 4, 5, 5, 5, 6, 6]);
});

test("a tier always uses the same four fields", () => {
  for (const { profile } of generateForms(50, { curriculum_tier: 1 })) {
    const names = profile.map(({ name }) => name.text).sort();
    expect(names).toEqual(["Applicant date of birth", "Applicant name", "Employee ID", "Manager name"]);
  }
});

test("most narrow fields need 8 or 9 pt", () => {
  const reducedSizes = Array.from(generateForms(2000), computeFittingSizes)
    .flat()
    .filter((size) => size < 10);
  expect(reducedSizes.filter((size) => size >= 8).length / reducedSizes.length).toBeGreaterThan(0.8);
});

test("values are measured correctly, can be rendered, and use reserved domains and phone numbers", () => {
  expect(Math.min(new Set(GIVEN_NAMES).size, new Set(FAMILY_NAMES).size)).toBeGreaterThan(250);
  expect(findUnsupportedCodePoint([...GIVEN_NAMES, ...FAMILY_NAMES].join(""))).toBeNull();
  for (const { profile } of generateForms(selectCount({ unit: 150, full: 1000 }))) {
    for (const { name, value } of profile) {
      const text = String(value);
      expect([value.advance, findUnsupportedCodePoint(text), text.trim()]).toEqual([measureText(text), null, text]);
      if (name.text.endsWith("email")) expect(text).toMatch(/^[a-z._]+@(\w+\.)?example\.(com|org|net)$/);
      if (name.text.endsWith("phone")) expect(text).toMatch(/555-01\d\d$/);
    }
  }
});

test("decoy regions have the same width distribution as answer regions", () => {
  const [answerWidths, decoyWidths] = [[], []];
  for (const form of generateForms(5000)) {
    const answerRegions = form.profile.map((_, fieldIndex) => getAnswerRegion(form, fieldIndex));
    for (const region of form.regions)
      (answerRegions.includes(region) ? answerWidths : decoyWidths).push(region.x1 - region.x0);
  }
  for (const width of [100, 150, 200, 250, 300, 400]) {
    const computeNarrowerFraction = (widths) =>
      widths.filter((otherWidth) => otherWidth < width).length / widths.length;
    expect(Math.abs(computeNarrowerFraction(answerWidths) - computeNarrowerFraction(decoyWidths))).toBeLessThan(0.02);
  }
});

describe("shortcut strategies get low scores", () => {
  test("at default arguments", () => {
    const scores = scoreShortcuts({}, selectCount({ unit: 120, full: 600 }));
    expect(scores.random).toBeGreaterThan(0.04);
    expect(scores["by region id"]).toBeLessThan(1.5 * scores.random);
    expect(scores["by list order"]).toBeLessThan(1.5 * scores.random);
    expect(scores["boxes that values barely fit"]).toBeLessThan(0.2);
    expect(scores["memorised positions"]).toBeLessThan(0.3);
    expect(scores["filling every box"]).toBeLessThan(0.3);
    expect(scores["nearest box, ignoring headings"]).toBeGreaterThan(0.5);
    expect(scores["nearest box, ignoring headings"]).toBeLessThan(0.8);
    expect(scores["right boxes, 6 pt everywhere"]).toBeLessThan(0.05);
  });

  test("with every kind of field, a copied value scores 0", () => {
    const scores = scoreShortcuts({ field_kinds: "all" }, selectCount({ unit: 10, full: 100 }));
    expect(scores["writing each value into every box"]).toBe(0);
    expect(scores["filling every box"]).toBeLessThan(0.05);
  });

  test("in the tier where widths are most informative", () => {
    expect(
      scoreShortcuts({ curriculum_tier: 2 }, selectCount({ unit: 100, full: 600 }))["boxes that values barely fit"],
    ).toBeLessThan(0.5);
  });
});
