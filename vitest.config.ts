import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { defineConfig } from "vitest/config";

const globalSetup = "test/support/build.ts";

/** Unit test files that the interop project repeats at full scale. See test/support/scale.ts. */
const scalableFiles = globSync("test/**/*.test.ts", { cwd: import.meta.dirname }).filter((path) =>
  /support\/(scale|inline-pools|server)\.ts/.test(readFileSync(join(import.meta.dirname, path), "utf8")),
);

export default defineConfig({
  test: {
    // Node loads the source itself. Vitest's module runner takes seconds over it, and slows its hot loops.
    server: { deps: { external: [new RegExp(`^${RegExp.escape(import.meta.dirname)}/(src|bench)/`)] } },
    execArgv: ["--import", import.meta.resolve("./scripts/register-typescript.js")],
    // So that what one file has loaded and compiled serves the next.
    isolate: false,
    maxWorkers: "100%",
    // Reading certificates would add to the start of each process, and only npm needs them.
    env: { NODE_EXTRA_CA_CERTS: "", NPM_EXTRA_CA_CERTS: process.env.NODE_EXTRA_CA_CERTS ?? "" },
    expect: { poll: { timeout: 30_000 } },
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          globalSetup,
          include: ["test/**/*.test.ts"],
          exclude: ["test/interop/**"],
          // Keeps the index cache of in-process viewers out of the user's home directory.
          env: { XDG_CACHE_HOME: join(import.meta.dirname, "dist/test-cache") },
          testTimeout: 60_000,
        },
      },
      {
        extends: true,
        test: {
          name: "interop",
          globalSetup,
          include: ["test/interop/**/*.test.ts", ...scalableFiles],
          env: { ROLLMILL_FULL_SCALE: "1" },
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
