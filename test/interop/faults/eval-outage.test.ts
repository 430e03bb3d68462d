import { expect, test } from "vitest";
import { evaluate } from "../../../src/index.ts";
import { createTempDirectory, readManifest } from "../../support/files.ts";
import { createScriptedModel, getUserPrompt, sendResponse, startModelServer } from "../../support/model-server.ts";

const FORM_OPTIONS = { env: "pdf-form-fill", envArgs: { curriculum_tier: 0 }, model: "m", examples: 300 };
const SHORT_RETRY_HEADERS = { "retry-after-ms": "1" };

test.each([
  [
    "responds with 503",
    1,
    (response) => sendResponse(response, 503, "no upstream", SHORT_RETRY_HEADERS),
    "HTTP 503: no upstream",
  ],
  ["drops every connection", 0, (response) => void response.socket.resetAndDestroy(), "the connection failed"],
])("a server that fails and %s stops the run, which then resumes", async (_, maxRetries, injectFailure, cause) => {
  const { getCompletion, expected } = await createScriptedModel(FORM_OPTIONS);
  let [replyCount, failureCount, maxReplies] = [0, 0, 100];
  const server = await startModelServer((body, response) => {
    if (replyCount < maxReplies) return ++replyCount && getCompletion(body);
    failureCount++;
    injectFailure(response);
  });
  const options = { ...FORM_OPTIONS, baseUrl: server.url, maxConcurrent: 16, maxRetries, out: createTempDirectory() };
  await expect(evaluate(options)).rejects.toThrow(new RegExp(`${cause}.*stopped responding`));
  expect(failureCount).toBeLessThan(150);
  expect(readManifest(options.out).complete).toBe(false);

  maxReplies = Number.POSITIVE_INFINITY;
  expect(await evaluate(options)).toMatchObject({ episodes: 300, errors: 0 });
  expect(replyCount).toBe([...expected.values()].reduce((sum, { turns }) => sum + turns, 0));
});

test("a respond function that starts to throw on every call stops the run", async () => {
  let callCount = 0;
  const respond = () => (++callCount <= 10 ? "No." : Promise.reject(new Error("Connection error.")));
  await expect(evaluate({ ...FORM_OPTIONS, respond, out: createTempDirectory() })).rejects.toThrow(
    /Connection error.*stopped responding/,
  );
  expect(callCount).toBeLessThan(150);
});

test("prompts that always fail do not stop the run while other requests succeed", async () => {
  const { getCompletion } = await createScriptedModel(FORM_OPTIONS);
  const server = await startModelServer((body, response) =>
    getUserPrompt(body).length % 2 === 0
      ? sendResponse(response, 500, "cannot parse", SHORT_RETRY_HEADERS)
      : getCompletion(body),
  );
  const { episodes, errors } = await evaluate({
    ...FORM_OPTIONS,
    baseUrl: server.url,
    maxRetries: 1,
    out: createTempDirectory(),
  });
  expect([episodes, errors > 64]).toEqual([300, true]);
});

test("respond's signal is aborted on a timeout or when the run stops, but not after respond returns", async () => {
  const abortController = new AbortController();
  const signals = [];
  const respond = (_request, { signal }) => {
    if (signals.push(signal) === 1) return "No.";
    if (signals.length === 3) abortController.abort(new Error("aborted by the test"));
    return new Promise(() => {});
  };
  const options = {
    ...FORM_OPTIONS,
    examples: 3,
    maxConcurrent: 1,
    maxRetries: 0,
    timeout: 0.2,
    respond,
    out: createTempDirectory(),
  };
  await expect(evaluate(options, { signal: abortController.signal })).rejects.toThrow("aborted by the test");
  expect(signals.map(({ reason }) => reason?.message)).toEqual([
    undefined,
    expect.stringContaining("no reply within 0.2 s"),
    "the run was stopped",
  ]);
});
