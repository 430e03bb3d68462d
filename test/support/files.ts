import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { onTestFinished } from "vitest";
import { waitUntil } from "./until.ts";

export const CLI_PATH = resolve("dist/bundle/cli.js");

/** In a policy mix with `noisy=255`, this policy runs about 16 episodes per shard. */
export const WAITING_POLICY = "./test/fixtures/waiting-policy.js";

export function createTempDirectory() {
  const directory = mkdtempSync(join(tmpdir(), "rollmill-test-"));
  onTestFinished(() => rmSync(directory, { recursive: true, force: true }));
  return directory;
}

export function spawnCliSync(...args) {
  return spawnSync(process.execPath, [CLI_PATH, ...args.map(String)], { encoding: "utf8", maxBuffer: 1 << 28 });
}

export function spawnCliForJson(...args) {
  const { status, stdout, stderr } = spawnCliSync(...args, "--json");
  if (status !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

export function writeTempFile(content, name = "rows.jsonl") {
  const path = join(createTempDirectory(), name);
  writeFileSync(path, content);
  return path;
}

export function toJsonl(rows) {
  return rows.map((row) => `${JSON.stringify(row)}\n`).join("");
}

export function parseLines(text) {
  return text
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
}

export function readRows(runDirectory) {
  return readdirSync(join(runDirectory, "data")).flatMap((name) =>
    parseLines(readFileSync(join(runDirectory, "data", name), "utf8")),
  );
}

export function readManifest(runDirectory) {
  return JSON.parse(readFileSync(join(runDirectory, "manifest.json"), "utf8"));
}

/** Returns the digest of every file under `directory`, keyed by relative path. */
export function snapshotDirectory(directory) {
  const files = readdirSync(directory, { recursive: true }).filter((name) => statSync(join(directory, name)).isFile());
  return Object.fromEntries(
    files.map((name) => [
      name,
      createHash("sha1")
        .update(readFileSync(join(directory, name)))
        .digest("hex"),
    ]),
  );
}

/**
 * Spawns the CLI as a child process, for tests of signals and servers. An object in `args` is passed as the `spawn`
 * options.
 */
export function spawnCli(...args) {
  const options = args.find((arg) => typeof arg === "object");
  const child = spawn(process.execPath, [CLI_PATH, ...args.filter((arg) => arg !== options).map(String)], options);
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    child[name].on("data", (text) => {
      output[name] += text;
    });
  }
  onTestFinished(() => child.kill("SIGKILL"));
  const exited = new Promise((resolve) =>
    child.on("close", (status, signal) => resolve({ status, signal, ...output })),
  );
  /** Waits until stderr contains `text`. */
  const waitForStderr = (text) => waitUntil(() => output.stderr.includes(text));
  return { child, exited, output, waitForStderr };
}

/** Returns `spawnCli` options that add `variables` to the environment. */
export const createEnvOptions = (variables) => ({ env: { ...process.env, ...variables } });

export function countShards(runDirectory) {
  return existsSync(join(runDirectory, "data")) ? readdirSync(join(runDirectory, "data")).length : 0;
}
