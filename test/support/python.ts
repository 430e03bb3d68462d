import { execFile } from "node:child_process";
import { resolve } from "node:path";
import { promisify } from "node:util";
import { createTempDirectory } from "./files.ts";

/** Caches bytecode outside the source directories, because recompiling the packages takes longer than a test. */
const BYTECODE_CACHE_ENV = { PYTHONDONTWRITEBYTECODE: "", PYTHONPYCACHEPREFIX: resolve(".venv/bytecode") };

/** Runs `command` with the Python bytecode cache enabled, and returns its stdout. */
export async function runWithBytecodeCache(command, args, variables = {}) {
  const env = { ...process.env, ...BYTECODE_CACHE_ENV, ...variables };
  return (await promisify(execFile)(command, args, { env, maxBuffer: 1 << 30 })).stdout;
}

/**
 * Runs `script` from test/interop/python in the virtual environment `venvName`, and parses its last output line as
 * JSON.
 */
export async function runPythonScript(venvName, script, ...args) {
  const output = await runWithBytecodeCache(
    `.venv/${venvName}/bin/python`,
    [`test/interop/python/${script}`, ...args],
    {
      HF_DATASETS_CACHE: createTempDirectory(),
      PYTHONPATH: "examples",
    },
  );
  return JSON.parse(output.trimEnd().split("\n").at(-1));
}
