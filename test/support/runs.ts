// Creates runs in the test process, where the engine is already loaded and JIT-compiled.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, expect } from "vitest";
import { rollouts, run } from "../../src/index.ts";
import { runCli } from "./cli.ts";
import { createTempDirectory } from "./files.ts";

/** Runs a command with --json, asserts that it exits with 0, and returns the parsed stdout. */
export async function runCliForJson(...args) {
  const { status, stdout, stderr } = await runCli(...args, "--json");
  expect(status, `${stdout}\n${stderr}`).toBe(0);
  return JSON.parse(stdout);
}

/** Calls `writeRun` with a new temporary output directory, and returns that directory. */
export async function createStoredRun(options, writeRun = run) {
  const outputDirectory = createTempDirectory();
  await writeRun({ ...options, out: outputDirectory });
  return outputDirectory;
}

/** Returns a function that copies a run shared by several tests. The run is generated once, on the first call. */
export function createSharedRun(options) {
  const parentDirectory = mkdtempSync(join(tmpdir(), "rollmill-test-"));
  afterAll(() => rmSync(parentDirectory, { recursive: true }));
  let runPromise = null;
  return async () => {
    runPromise ??= run({ ...options, out: join(parentDirectory, "run") });
    const copyDirectory = createTempDirectory();
    cpSync((await runPromise).out, copyDirectory, { recursive: true });
    return copyDirectory;
  };
}

export async function collectRollouts(options) {
  const records = [];
  for await (const record of rollouts(options)) records.push(record);
  return records;
}
