// Runs the CLI in the test process. Tests of signals or process start-up use `spawnCli` or `spawnCliSync` in files.ts.
import { vi } from "vitest";

const MAIN_URL = new URL("../../src/cli/main.ts", import.meta.url).href;

/**
 * Returns the exit `status`, `stdout` and `stderr`. An object among the arguments may set `cwd`. Calls must not overlap,
 * because each replaces the process's arguments and output streams.
 */
export async function runCli(...args) {
  const options = args.find((arg) => typeof arg === "object");
  const output = { stdout: "", stderr: "" };
  using cleanup = new DisposableStack();
  for (const [stream, method] of Object.entries({ stdout: "log", stderr: "error" })) {
    const appendText = (text) => {
      output[stream] += text;
      return true;
    };
    cleanup.use(vi.spyOn(process[stream], "write").mockImplementation(appendText));
    cleanup.use(vi.spyOn(console, method).mockImplementation((line) => appendText(`${line}\n`)));
  }
  // main.ts would add an error listener to stdout on each call, and would replace the process under `ulimit -v`.
  cleanup.use(vi.spyOn(process.stdout, "on").mockReturnThis());
  if (process.execve) cleanup.use(vi.spyOn(process, "execve").mockImplementation(() => {}));

  const [originalArgv, originalDirectory] = [process.argv, process.cwd()];
  cleanup.defer(() => {
    process.argv = originalArgv;
    process.exitCode = undefined;
    process.chdir(originalDirectory);
  });
  process.argv = [process.execPath, "rollmill", ...args.filter((arg) => arg !== options).map(String)];
  process.chdir(options?.cwd ?? originalDirectory);
  // The query string makes Node evaluate main.ts again. Its imports stay cached.
  await import(`${MAIN_URL}?call=${crypto.randomUUID()}`);
  return { status: process.exitCode ?? 0, ...output };
}
