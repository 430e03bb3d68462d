import { spawnSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { CLI_PATH } from "../support/files.ts";

const ENV = "pdf-form-fill";

test("a run loads no PDF code, no other environment and no queue library, in any thread", () => {
  const { stderr } = spawnSync(process.execPath, [CLI_PATH, "run", ENV, "-n", "5000"], {
    encoding: "utf8",
    maxBuffer: 1 << 28,
    env: { ...process.env, NODE_DEBUG: "esm,module" },
  });
  const chunks = new Set(stderr.match(/dist\/bundle\/[\w/.-]+\.js/g));
  // The bundler marks where each source file begins.
  const sources = [...chunks].flatMap((chunk) => readFileSync(chunk, "utf8").match(/(?<=^\/\/ )\S+\.ts$/gm) ?? []);
  expect(sources).toEqual(expect.arrayContaining(["workers/run.ts", "src/envs/form-fill/episode.ts"]));
  expect(sources.filter((path) => /src\/pdf\/|\/(render|import)\/|pydantic/.test(path))).toEqual([]);
  expect(stderr).toContain("node_modules/piscina");
  expect(stderr).not.toMatch(/node_modules\/(pdf-lib|fontkit|opentype|@embedpdf|bullmq|ioredis)/);
});
