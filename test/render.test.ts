import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { expect, test } from "vitest";
import { renderSeed } from "../src/envs/form-fill/render/render-seed.ts";
import { runCli } from "./support/cli.ts";
import { createTempDirectory } from "./support/files.ts";
import { generateForms } from "./support/forms.ts";
import { useInlinePools } from "./support/inline-pools.ts";

useInlinePools();

const SEED_BY_TEMPLATE = new Map(Array.from(generateForms(40), (form, seed) => [form.template, seed]));

test.each([...SEED_BY_TEMPLATE])(
  "the gold %s page changes pixels in every field's region and nowhere else",
  async (_, seed) => {
    const files = await renderSeed(seed, {});
    const { fields } = JSON.parse(files["manifest.json"]);
    const [blankImage, goldImage] = [PNG.sync.read(files["blank.png"]), PNG.sync.read(files["gold.png"])];
    const changedFieldIndexes = new Set();
    for (let pixelIndex = 0; pixelIndex < goldImage.width * goldImage.height; pixelIndex++) {
      if (goldImage.data[pixelIndex * 4] === blankImage.data[pixelIndex * 4]) continue;
      const [x, y] = [
        (pixelIndex % goldImage.width) / goldImage.width,
        Math.floor(pixelIndex / goldImage.width) / goldImage.height,
      ];
      changedFieldIndexes.add(
        fields.findIndex(({ bbox }) => x >= bbox[0] && x <= bbox[2] && y >= bbox[1] && y <= bbox[3]),
      );
    }
    expect(changedFieldIndexes).toEqual(new Set(fields.keys()));
    expect(files["gold.pdf"].length).toBeLessThan(50_000);
  },
);

test("render writes five files, the same each time", async () => {
  const outputDirectory = createTempDirectory();
  const renderFiles = async () => {
    expect(
      (await runCli("render", "--seed", 10_000, "--output-dir", outputDirectory, "-a", '{"curriculum_tier":2}')).status,
    ).toBe(0);
    return readdirSync(outputDirectory)
      .filter((name) => !name.startsWith("."))
      .map((name) => [name, readFileSync(join(outputDirectory, name), "latin1")]);
  };
  const files = await renderFiles();
  expect(files.map(([name]) => name)).toEqual(["blank.pdf", "blank.png", "gold.pdf", "gold.png", "manifest.json"]);
  expect(
    JSON.parse(files[4][1])
      .fields.map((field) => field.required_size)
      .sort(),
  ).toEqual([10, 10, 9, 9]);
  expect(await renderFiles()).toEqual(files);
});

test("render does not replace a manifest that it did not write", async () => {
  const outputDirectory = createTempDirectory();
  writeFileSync(join(outputDirectory, "manifest.json"), "{}");
  expect((await runCli("render", "--output-dir", outputDirectory)).status).toBe(2);
  expect(readdirSync(outputDirectory)).toEqual(["manifest.json"]);
});
