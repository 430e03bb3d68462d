import { readFileSync } from "node:fs";
import { join } from "node:path";
import { concatTransformationMatrix, degrees, PDFName, PDFNumber } from "pdf-lib";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { renderSeed } from "../../src/envs/form-fill/render/render-seed.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory, snapshotDirectory } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { selectCases } from "../support/scale.ts";
import {
  countImagePixels,
  encryptPdf,
  FormBuilder,
  importTestForm,
  isFilledTextColor,
  isLabelColor,
} from "./support.ts";

useInlinePools();

/** Creates a form with one field, whose box spans (200, 710) to (400, 726) and whose caption starts at x = 72. */
async function createSingleFieldForm(modifyPage) {
  const builder = await FormBuilder.create();
  builder.addTextField("Family name");
  modifyPage(builder.page, builder);
  return builder;
}

/**
 * Creates a landscape page as scanners and word processors do: portrait with rotated content, displayed with /Rotate
 * 90.
 */
async function createLandscapeForm() {
  const builder = await FormBuilder.create();
  builder.page.pushOperators(concatTransformationMatrix(0, 1, -1, 0, 612, 0));
  builder.drawText("Family name", 72, 504);
  builder.addTextField("", { tooltip: "Family name", x: 96, y: 200, width: 16, height: 200 }).disableMultiline();
  builder.page.setRotation(degrees(90));
  return builder;
}

const LETTER_GEOMETRY = [
  [612, 792],
  [200, 66, 400, 82],
];
const PAGES = {
  plain: [() => createSingleFieldForm(() => {}), ...LETTER_GEOMETRY],
  "rotated by 90": [() => createSingleFieldForm((page) => page.setRotation(degrees(90))), ...LETTER_GEOMETRY],
  "rotated by 180": [() => createSingleFieldForm((page) => page.setRotation(degrees(180))), ...LETTER_GEOMETRY],
  landscape: [createLandscapeForm, [792, 612], [200, 96, 400, 112]],
  cropped: [() => createSingleFieldForm((page) => page.setCropBox(50, 450, 400, 300)), [400, 300], [150, 24, 350, 40]],
  "cropped and rotated": [
    () => createSingleFieldForm((page) => [page.setCropBox(50, 450, 400, 300), page.setRotation(degrees(270))]),
    [400, 300],
    [150, 24, 350, 40],
  ],
  "offset from the origin": [
    () => createSingleFieldForm((page) => page.setMediaBox(-100, 300, 600, 500)),
    [600, 500],
    [300, 74, 500, 90],
  ],
  "with a user unit": [
    () => createSingleFieldForm((page) => page.node.set(PDFName.of("UserUnit"), PDFNumber.of(2))),
    [1224, 1584],
    [400, 132, 800, 164],
  ],
  encrypted: [async () => encryptPdf(await (await createSingleFieldForm(() => {})).save(), ""), ...LETTER_GEOMETRY],
  "already filled in": [
    () => createSingleFieldForm((_, builder) => builder.form.getFields()[0].setText("Earlier answer")),
    ...LETTER_GEOMETRY,
  ],
};

test.each(selectCases(2, Object.keys(PAGES)))("a page that is %s is imported and rendered upright", async (name) => {
  const [createForm, expectedSize, expectedBox] = PAGES[name];
  const { out: templatePath, size, widgets, labels } = await importTestForm(await createForm());
  const [{ bbox }] = widgets;
  expect(size).toEqual(expectedSize);
  for (const [coordinateIndex, points] of expectedBox.entries())
    expect(Math.abs(bbox[coordinateIndex] - points / size[coordinateIndex % 2])).toBeLessThan(0.001);
  expect(labels.map(({ text }) => text)).toEqual(["Family name"]);

  const files = await renderSeed(10_000, { templates: [templatePath] }, expect.unreachable);
  const [blankImage, goldImage] = ["blank.png", "gold.png"].map((file) => PNG.sync.read(files[file]));
  const fullPageBox = [0, 0, 1, 1];
  expect(countImagePixels(goldImage, bbox, isFilledTextColor)).toBeGreaterThan(20);
  expect(countImagePixels(goldImage, fullPageBox, isFilledTextColor)).toBe(
    countImagePixels(goldImage, bbox, isFilledTextColor),
  );
  expect(countImagePixels(blankImage, fullPageBox, isFilledTextColor)).toBe(0);
  // The caption is the only text on the blank page, and it lies within its label's bounding box.
  const paddedLabelBox = labels[0].bbox.map(
    (coordinate, coordinateIndex) => coordinate + (coordinateIndex < 2 ? -0.003 : 0.003),
  );
  expect(countImagePixels(blankImage, paddedLabelBox, isLabelColor)).toBeGreaterThan(20);
  expect(countImagePixels(blankImage, fullPageBox, isLabelColor)).toBe(
    countImagePixels(blankImage, paddedLabelBox, isLabelColor),
  );
});

test("importing and rendering give the same bytes each time", async () => {
  const pdf = await encryptPdf(await (await createSingleFieldForm(() => {})).save(), "");
  expect(readFileSync(pdf).includes("/Encrypt")).toBe(true);
  const [firstImport, secondImport] = [await importTestForm(pdf), await importTestForm(pdf)];
  expect(snapshotDirectory(join(firstImport.out, ".."))).toEqual(snapshotDirectory(join(secondImport.out, "..")));
  const renderSnapshots = await Array.fromAsync(
    [createTempDirectory(), createTempDirectory()],
    async (outputDirectory) => {
      const renderResult = await runCli(
        "render",
        "--output-dir",
        outputDirectory,
        "-a",
        JSON.stringify({ templates: [firstImport.out] }),
      );
      expect(renderResult).toMatchObject({ status: 0, stderr: "" });
      return snapshotDirectory(outputDirectory);
    },
  );
  expect(renderSnapshots[1]).toEqual(renderSnapshots[0]);
});
