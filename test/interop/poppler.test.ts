// The simulation never opens a PDF. These tests check its text metrics against Poppler, an independent PDF reader.
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { Random } from "../../src/core/random.ts";
import { countLines } from "../../src/envs/form-fill/fit.ts";
import { findUnsupportedCodePoint, measureText, UNITS_PER_EM } from "../../src/envs/form-fill/font.ts";
import { createEnvironment } from "../../src/envs/form-fill/index.ts";
import { Canvas, toColor } from "../../src/envs/form-fill/render/canvas.ts";
import { toRect } from "../../src/envs/form-fill/render/draw-entries.ts";
import { drawForm } from "../../src/envs/form-fill/render/draw-form.ts";
import { DEFAULT_CHARACTERS } from "../../src/envs/form-fill/render/fonts.ts";
import { PolicyRunner } from "../../src/rollout/policy-runner.ts";
import { createTempDirectory } from "../support/files.ts";
import { generateForms } from "../support/forms.ts";

const createStyle = (size, weight = "regular") => ({ size, weight, color: toColor(0) });
const XML_ENTITIES = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };
const listWritableCharacters = (weight) =>
  Array.from({ length: 0x10000 }, (_, code) => String.fromCharCode(code)).filter(
    (text) => findUnsupportedCodePoint(text, weight) === null,
  );

async function savePdf(canvas, directory) {
  const path = join(directory, "page.pdf");
  writeFileSync(path, await canvas.toPdf("Test"));
  return path;
}

function readWords(path) {
  const page = execFileSync("pdftotext", ["-bbox", path, "-"], { encoding: "utf8" });
  return [...page.matchAll(/<word xMin="(\S+)" yMin="(\S+)" xMax="(\S+)" yMax="(\S+)">(.*?)<\/word>/g)].map(
    (match) => ({
      left: Number(match[1]),
      right: Number(match[3]),
      middle: (Number(match[2]) + Number(match[4])) / 2,
      text: match[5].replace(/&(\w+);/g, (_, name) => XML_ENTITIES[name]),
    }),
  );
}

function joinWords(words) {
  words.sort((a, b) => a.left - b.left);
  return { text: words.map(({ text }) => text).join(" "), width: words.at(-1).right - words[0].left };
}

test("poppler measures the widths that the table predicts, on 6,000 strings", async () => {
  const random = new Random();
  const letters = listWritableCharacters("regular").filter(
    (text) => /[\p{Script=Latin}\p{Script=Greek}\p{Script=Cyrillic}]/u.test(text) && /[\p{Lu}\p{Ll}]/u.test(text),
  );
  const strings = [
    ...["AVATAR", "To Ty WAVE", "office fluff", "(a) \\ <b> %c /d", "Łukasz Nguyễn"],
    ...Array.from(generateForms(300), ({ profile }) => profile.map(({ value }) => String(value)))
      .flat()
      .slice(0, 3995),
    ...Array.from({ length: 2000 }, () =>
      Array.from({ length: random.nextIntInRange(2, 25) }, () => random.pick(letters)).join(""),
    ),
  ];
  const directory = createTempDirectory();
  let maxDifference = 0;
  for (let startIndex = 0; startIndex < strings.length; startIndex += 30) {
    const rows = strings
      .slice(startIndex, startIndex + 30)
      .map((text, row) => ({ text, size: 6 + (row % 7), y: 30 + row * 24 }));
    const canvas = new Canvas();
    for (const { text, size, y } of rows) canvas.drawText(text, 20, y, createStyle(size));
    const words = readWords(await savePdf(canvas, directory));
    for (const { text, size, y } of rows) {
      const line = joinWords(words.filter(({ middle }) => Math.abs(middle - y) < 10));
      expect(line.text).toBe(text);
      maxDifference = Math.max(maxDifference, Math.abs(line.width - (measureText(text) * size) / UNITS_PER_EM));
    }
  }
  console.log(`${strings.length} strings; the largest difference is ${maxDifference} pt`);
  expect(strings.length).toBe(6000);
  expect(maxDifference).toBeLessThan(1e-4);
});

test.each([
  ["that the rules accept", "regular", listWritableCharacters("regular")],
  ["of the prepared subset", "regular", [...new Set(DEFAULT_CHARACTERS.regular)]],
  ["of the headings", "bold", listWritableCharacters("bold")],
])("poppler renders every character %s", async (_, weight, characters) => {
  const [CELL_SIZE, COLUMN_COUNT, CELLS_PER_PAGE, SCALE] = [36, 16, 320, 2];
  const visibleCharacters = characters.filter((text) => !/\p{Zs}/u.test(text));
  const directory = createTempDirectory();
  const blankCharacters = [];
  for (let startIndex = 0; startIndex < visibleCharacters.length; startIndex += CELLS_PER_PAGE) {
    const cells = visibleCharacters.slice(startIndex, startIndex + CELLS_PER_PAGE).map((text, index) => ({
      text,
      x: (index % COLUMN_COUNT) * CELL_SIZE,
      y: Math.floor(index / COLUMN_COUNT) * CELL_SIZE,
    }));
    const canvas = new Canvas();
    for (const { text, x, y } of cells) canvas.drawText(text, x + 12, y + 22, createStyle(12, weight));
    const image = execFileSync("pdftoppm", ["-gray", "-r", String(72 * SCALE), await savePdf(canvas, directory)], {
      maxBuffer: 1 << 26,
    });
    const pixels = image.subarray(-612 * 792 * SCALE * SCALE);
    for (const { text, x, y } of cells) {
      const rows = Array.from({ length: CELL_SIZE * SCALE }, (_, row) => ((y * SCALE + row) * 612 + x) * SCALE);
      if (!rows.some((start) => pixels.subarray(start, start + CELL_SIZE * SCALE).some((grey) => grey < 200)))
        blankCharacters.push(text);
    }
  }
  console.log(`${visibleCharacters.length} ${weight} characters`);
  expect(blankCharacters.map((text) => text.charCodeAt(0).toString(16))).toEqual([]);
});

test("on filled forms, text exceeds its region exactly when the rules report an overflow", async () => {
  const runner = new PolicyRunner(createEnvironment({}), "oracle");
  const directory = createTempDirectory();
  const overflowValues = new Set();
  for (let seed = 0; seed < 100; seed++) {
    runner.select(seed).run();
    const { formState } = runner.episode;
    // Increases only font sizes below 10, and only by 1, so that no text overlaps an adjacent field.
    for (const entry of formState.getWrittenEntries().filter(({ fontSize }) => fontSize < 10 && seed % 2 === 0)) {
      formState.write(formState.getRegionIndex(entry.regionId), { ...entry, fontSize: entry.fontSize + 1 });
    }
    const path = await savePdf(drawForm(formState.form, formState.getWrittenEntries()), directory);
    const words = readWords(path);
    for (const { regionId, text, overflow } of formState.getWrittenEntries()) {
      const [left, top, right, bottom] = toRect(formState.form.regions[formState.getRegionIndex(regionId)]);
      const regionWords = words.filter(
        (word) => word.middle > top && word.middle < bottom && word.left > left && word.left < right + 12,
      );
      const line = joinWords(regionWords.filter((word) => String(text).split(" ").includes(word.text)));
      expect([line.text, line.width > right - left - 4 + 1e-4]).toEqual([String(text), overflow]);
      overflowValues.add(overflow);
    }
    if (seed < 12) {
      execFileSync("qpdf", ["--check", path]);
      expect(execFileSync("pdffonts", [path], { encoding: "utf8" })).toMatch(/Arimo-Regular .* yes yes yes/);
    }
  }
  expect(overflowValues.size).toBe(2);
});

test("a multiline region has the predicted line count, and exceeds its box exactly when the rules report an overflow", async () => {
  const runner = new PolicyRunner(createEnvironment({ field_kinds: ["multiline"], layouts: "procedural" }), "oracle");
  const directory = createTempDirectory();
  const overflowCounts = [0, 0];
  for (let seed = 0; seed < 60; seed++) {
    runner.select(seed).run();
    const { formState } = runner.episode;
    for (const writtenEntry of formState.getWrittenEntries().filter(({ kind }) => kind === "multiline")) {
      const index = formState.getRegionIndex(writtenEntry.regionId);
      const region = formState.form.regions[index];
      const fontSize = 6 + (seed % 7);
      const overflow = formState.write(index, { ...writtenEntry, fontSize });
      const words = readWords(
        await savePdf(drawForm({ ...formState.form, labels: [] }, [formState.getEntry(index)]), directory),
      );
      const lines = [...new Set(words.map(({ middle }) => middle))].map((y) =>
        words.filter(({ middle }) => middle === y),
      );
      const [left, , right, bottom] = toRect(region);
      expect(lines.map((line) => joinWords(line).text).join(" ")).toBe(String(writtenEntry.text));
      expect(lines.length).toBe(countLines(writtenEntry.text, fontSize, region.x1 - region.x0, formState.form.size));
      expect(words.every((word) => word.left >= left + 1.99 && word.right <= right - 1.99)).toBe(true);
      // The line height is 1.2 times `fontSize`, and the last line must end 1 pt above the bottom edge.
      const excessHeight = words.at(-1).middle + 0.6 * fontSize - (bottom - 1);
      if (Math.abs(excessHeight) > 0.3) expect(excessHeight > 0).toBe(overflow);
      overflowCounts[Number(overflow)]++;
    }
  }
  console.log(`${overflowCounts[0]} paragraphs fit and ${overflowCounts[1]} overflow`);
  expect(Math.min(...overflowCounts)).toBeGreaterThan(20);
});
