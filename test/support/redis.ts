import { execFileSync, spawn } from "node:child_process";
import { randomInt } from "node:crypto";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createTempDirectory } from "./files.ts";
import { waitUntil } from "./until.ts";

/** Starts a dedicated Redis server on loopback. Persistence is disabled unless `flags` enable it. */
export async function startRedis(...flags) {
  // Below the ephemeral port range, so that the OS cannot assign this port to another test while Redis is stopped.
  const port = randomInt(20_000, 32_000);
  const dataDirectory = createTempDirectory();
  const serverArgs = ["--port", port, "--bind", "127.0.0.1", "--dir", dataDirectory, "--save", "", ...flags].map(
    String,
  );
  let child = null;
  async function startProcess() {
    child = spawn("redis-server", serverArgs);
    let output = "";
    child.stdout.on("data", (text) => {
      output += text;
    });
    await waitUntil(() => output.includes("Ready to accept") || child.stdout.closed);
    if (child.stdout.closed) throw new Error(output);
  }
  const killProcess = () => child.kill("SIGKILL") && once(child, "exit");
  onTestFinished(() => void child.kill("SIGKILL"));
  try {
    await startProcess();
  } catch (error) {
    if (error.message.includes("Address already in use")) return startRedis(...flags);
    throw error;
  }
  const runCommand = (...command) =>
    execFileSync("redis-cli", ["-p", port, ...command].map(String), { encoding: "utf8" }).trim();
  const suspendProcess = () => child.kill("SIGSTOP");
  function deleteData() {
    for (const name of readdirSync(dataDirectory)) rmSync(join(dataDirectory, name), { recursive: true });
  }
  return { url: `redis://127.0.0.1:${port}`, port, startProcess, killProcess, runCommand, suspendProcess, deleteData };
}
