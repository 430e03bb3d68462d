import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { HUB_LAYOUTS, listLayoutFiles } from "../pydantic-adherence/hub-layouts.ts";
import { createTempDirectory } from "../support/files.ts";
import { runPythonScript } from "../support/python.ts";

function writeRepository(layout) {
  const directory = createTempDirectory();
  for (const path of listLayoutFiles(layout)) {
    mkdirSync(dirname(join(directory, path)), { recursive: true });
    writeFileSync(join(directory, path), "{}\n");
  }
  writeFileSync(join(directory, "README.md"), layout.card ?? "# Card\n");
  return directory;
}

test("datasets assigns each layout's files to the expected splits", async () => {
  const layouts = Object.values(HUB_LAYOUTS);
  const actual = await runPythonScript("training", "read_splits.py", ...layouts.map(writeRepository));
  expect(actual).toEqual(layouts.map(({ splits }) => splits));
});
