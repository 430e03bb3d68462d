import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { getLogPath } from "../../../src/store/readers/log-lines.ts";
import { createTempDirectory } from "../../support/files.ts";
import { sendHttpRequest, startServer, startViewer } from "../../support/server.ts";

test("a recorded episode still opens after the server converts its log to a shard", async () => {
  const runDirectory = createTempDirectory();
  const server = await startServer("pdf-form-fill", "--out", runDirectory, "--workers", 1);
  const { session_id } = (await sendHttpRequest(`${server.url}/reset`, { split: "train", index: 5 })).json;
  await sendHttpRequest(`${server.url}/end`, { session_id });
  await expect.poll(() => readFileSync(getLogPath(runDirectory, 0), "utf8")).toContain("messages");
  const { fetchJson } = await startViewer(createTempDirectory(), runDirectory);
  const [{ seed, rollout }] = (await fetchJson("episodes")).episodes;
  server.child.kill("SIGINT");
  await server.exited;
  expect(await fetchJson("episode", { seed, rollout })).toMatchObject({ seed: 5, stop: "ended_by_trainer" });
});
