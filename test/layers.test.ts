import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative, sep } from "node:path";
import { expect, test } from "vitest";

const LAYER_BY_DIRECTORY = {
  encoding: 0,
  python: 0,
  core: 1,
  pydantic: 1,
  stats: 2,
  pool: 2,
  models: 3,
  rollout: 3,
  store: 3,
  envs: 4,
  engine: 5,
  analysis: 6,
  server: 6,
  cluster: 6,
  commands: 7,
  viewer: 7,
  cli: 8,
  "index.ts": 8,
};
const PDF_LIBRARY_PATTERN = /pdf-lib|fontkit|pdfium|opentype|pngjs|arimo/;

const getTopLevelDirectory = (path) => relative("src", path).split(sep)[0];
const imports = readdirSync("src", { recursive: true })
  .filter((name) => /\.tsx?$/.test(name))
  .flatMap((name) => {
    const file = join("src", name);
    const matches = readFileSync(file, "utf8").matchAll(/(?:\bfrom |\bimport\()"([^"]+)"/g);
    return [...matches].map(([, target]) => ({ file, target, directory: getTopLevelDirectory(file) }));
  });

test("a directory imports only from itself and from lower layers", () => {
  const localImports = imports.filter(({ target }) => target.startsWith("."));
  const upwardImports = localImports.filter(({ file, target, directory }) => {
    const targetDirectory = getTopLevelDirectory(join(dirname(file), target));
    return targetDirectory !== directory && !(LAYER_BY_DIRECTORY[targetDirectory] < LAYER_BY_DIRECTORY[directory]);
  });
  expect(localImports.length).toBeGreaterThan(100);
  expect(upwardImports).toEqual([]);
});

test("analysis and the viewer import environments only through the loader", () => {
  const consumers = imports.filter(({ directory }) => directory === "analysis" || directory === "viewer");
  expect(consumers.filter(({ target }) => /\/envs\/(?!loader\/)/.test(target))).toEqual([]);
});

test("only the form renderer imports PDF libraries", () => {
  const importers = imports
    .filter(({ target }) => PDF_LIBRARY_PATTERN.test(target))
    .map(({ file }) => file.split(sep).slice(1, 4).join("/"));
  expect(new Set(importers)).toEqual(new Set(["envs/form-fill/render"]));
});
