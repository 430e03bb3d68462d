import { expect, test } from "vitest";
import { findFormViolation } from "../../bench/forms/invariants.ts";
import { LAYOUT_FAMILIES, parseConfig } from "../../src/envs/form-fill/config.ts";
import { FormGenerator } from "../../src/envs/form-fill/generator/generator.ts";
import { generateForms } from "../support/forms.ts";
import { selectCount } from "../support/scale.ts";

/** Returns the layout families and label placements of 300 consecutive forms, starting at `firstSeed`. */
function collectLayouts(args, firstSeed) {
  const generator = new FormGenerator(parseConfig({ layouts: "procedural", ...args }));
  const [families, placements] = [new Set(), new Set()];
  for (let seed = firstSeed; seed < firstSeed + 300; seed++) {
    const { template, sections } = generator.generate(seed);
    families.add(template.replace("procedural/", ""));
    for (const { placement } of sections) placements.add(placement);
  }
  return { families: [...families].sort(), placements: [...placements].sort() };
}

test("every family is sampled, and almost all pages have distinct section layouts", () => {
  expect(collectLayouts({}, 0).families).toEqual([...LAYOUT_FAMILIES].sort());
  const sectionLayouts = Array.from(generateForms(2000, { layouts: "procedural" }), ({ sections }) =>
    JSON.stringify(sections),
  );
  expect(new Set(sectionLayouts).size).toBeGreaterThan(1990);
});

test.each(LAYOUT_FAMILIES)(
  "on %s pages every label and region is inside its section, including long headings",
  (family) => {
    const args = { layouts: "procedural", layout_families: [family], field_kinds: "all", min_fields: 4 };
    expect(
      Array.from(generateForms(selectCount({ unit: 150, full: 600 }), args), (form) =>
        findFormViolation(form, null),
      ).filter(Boolean),
    ).toEqual([]);
  },
);

test("a held-out family appears in no section of a training page, and on every evaluation page", () => {
  const args = { held_out_families: ["under", "table_rows", "table_columns"] };
  for (const firstSeed of [0, 1_000_000])
    expect(collectLayouts(args, firstSeed).placements).toEqual(["above", "cell", "inline", "left"]);
  expect(collectLayouts(args, 10_000)).toEqual({
    families: ["table_columns", "table_rows", "under"],
    placements: ["table", "under"],
  });
});

test("the fields outside a held-out table are laid out as in training", () => {
  const args = { layout_families: ["cell"], held_out_families: ["table_rows"] };
  expect(collectLayouts(args, 10_000)).toEqual({ families: ["table_rows"], placements: ["cell", "table"] });
});

test.each([
  [{ layout_families: ["left"] }, /needs "layouts": "procedural"/],
  [
    { layouts: "procedural", layout_families: ["left"], held_out_families: ["left"] },
    /the train split has no layout family/,
  ],
  [
    { layouts: "procedural", held_out_families: ["left", "inline", "above", "under", "cell"] },
    /must omit at least one non-table family/,
  ],
  [{ layouts: "procedural", held_out_families: ["tables"] }, /one of left, inline/],
])("%j is rejected", (args, message) => {
  expect(() => parseConfig(args)).toThrow(message);
});
