// The server must not report a reward before the episode's record is durable.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { createTempDirectory, readRows } from "../../support/files.ts";
import { connectClient, createToolAction, startServer } from "../../support/server.ts";

const FORM_ENV = "pdf-form-fill";

test.skipIf(process.platform === "win32").each([
  ["a last step", { type: "step", data: createToolAction("done") }],
  ["an end", { type: "end" }],
])("the reward for %s is sent only after its record is durable against SIGKILL", async (_, frame) => {
  const outputDirectory = createTempDirectory();
  const { url, child, exited } = await startServer(FORM_ENV, "--out", outputDirectory);
  const client = await connectClient(url);
  await client.reset({ seed: 7 });
  // The primary process writes the records, and the workers run the episodes.
  child.kill("SIGSTOP");
  const pendingResponse = client.send(frame);
  expect(await Promise.race([pendingResponse, sleep(300, "unanswered")])).toBe("unanswered");
  child.kill("SIGCONT");
  expect(await pendingResponse).toMatchObject({ done: true, reward: 0 });
  child.kill("SIGKILL");
  await exited;

  const nextServer = await startServer(FORM_ENV, "--out", outputDirectory, "--workers", 1);
  nextServer.child.kill("SIGTERM");
  await nextServer.exited;
  expect(readRows(outputDirectory).map(({ seed }) => seed)).toEqual([7]);
});

test("an episode that cannot be recorded reports no reward", async () => {
  const outputDirectory = createTempDirectory();
  const { url } = await startServer(FORM_ENV, "--out", outputDirectory, "--workers", 1);
  writeFileSync(join(outputDirectory, "episodes"), "A file where the logs' directory belongs.");
  const client = await connectClient(url);
  await client.reset({});
  expect(await client.send({ type: "end" })).toEqual({
    code: "EXECUTION_ERROR",
    message: expect.stringContaining(`cannot record to ${outputDirectory}`),
  });
});
