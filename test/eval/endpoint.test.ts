import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { evaluate } from "../../src/index.ts";
import { computeBackoffMs } from "../../src/models/client.ts";
import { getTokenLimitParameter, resolveEndpoint } from "../../src/models/endpoint.ts";
import { readResponse } from "../../src/models/outcomes.ts";
import { runCli } from "../support/cli.ts";
import { createTempDirectory, readRows } from "../support/files.ts";
import { useInlinePools } from "../support/inline-pools.ts";
import { createCompletion, getTurnIndex, sendResponse, startModelServer } from "../support/model-server.ts";
import { IS_FULL_SCALE } from "../support/scale.ts";

const createCall = (name, args = "{}") => ({ id: name, type: "function", function: { name, arguments: args } });
const DONE_COMPLETION = createCompletion({ content: null, tool_calls: [createCall("done")] });
const createEvalOptions = (url, overrides) => ({
  env: "pdf-form-fill",
  baseUrl: url,
  examples: 1,
  out: createTempDirectory(),
  ...overrides,
});

function setVariables(variables) {
  for (const [name, value] of Object.entries(variables)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
}

useInlinePools();

describe("requests", () => {
  test("include the sampling flags, the replies to parallel tool calls and the reasoning", async () => {
    const receivedRequests = [];
    const firstMessage = {
      content: null,
      reasoning_content: "Look first.",
      reasoning_details: [{ type: "reasoning.encrypted", data: "abc" }],
      tool_calls: [createCall("inspect_page"), createCall("write_text", '{"region')],
    };
    const server = await startModelServer((body, _response, request) => {
      receivedRequests.push({ body, path: request.url, title: request.headers["x-title"] });
      return getTurnIndex(body) === 0 ? createCompletion(firstMessage) : DONE_COMPLETION;
    });
    const cwd = createTempDirectory();
    const flags = ["-m", "org/small", "-n", 1, "-t", 99, "-T", 0.5, "--header", "X-Title: a:b", "-s", "--json"];
    const samplingJson = '{"top_p":0.9,"temperature":2,"stop":null,"extra_body":{"top_k":5}}';
    const { status, stdout, stderr } = await runCli(
      "eval",
      "pdf-form-fill",
      "-b",
      `${server.url}/`,
      ...flags,
      "-S",
      samplingJson,
      { cwd },
    );
    expect(status).toBe(0);
    const { messages, tools, ...otherParameters } = receivedRequests[1].body;
    expect(otherParameters).toEqual({ model: "org/small", max_tokens: 99, temperature: 0.5, top_p: 0.9, top_k: 5 });
    expect([receivedRequests[1].path, receivedRequests[1].title, tools.length]).toEqual([
      "/v1/chat/completions",
      "a:b",
      5,
    ]);
    expect(messages.map(({ role }) => role)).toEqual(["system", "user", "assistant", "tool", "tool"]);
    expect(messages[2]).toEqual({
      ...firstMessage,
      role: "assistant",
      content: "",
      tool_calls: [createCall("inspect_page"), createCall("write_text")],
    });

    const { out: outputDirectory, split, usage } = JSON.parse(stdout);
    expect(stderr).toContain(outputDirectory);
    const [record] = readRows(join(cwd, outputDirectory));
    expect(record.messages[2].tool_calls).toEqual(firstMessage.tool_calls);
    expect(record).toMatchObject({ seed: 10_000, policy: "org/small", steps: 3, usage, error: null });
    expect([split, usage.requests, usage.prompt_tokens, usage.completion_tokens]).toEqual(["eval", 2, 200, 20]);
  });

  test("omit tools if the environment has none", async () => {
    const receivedRequests = [];
    const server = await startModelServer(
      (body) => receivedRequests.push(Object.keys(body)) && createCompletion({ content: "{}" }),
    );
    const report = await evaluate(
      createEvalOptions(server.url, { env: "pydantic-adherence", envArgs: { dataset_name: "generated" } }),
    );
    expect(receivedRequests).toEqual(Array(3).fill(["model", "messages"]));
    expect(report.reward).toBeCloseTo(-0.1);
  });

  test("never exceed the concurrency limit -c", async () => {
    let [openRequestCount, maxOpenRequestCount] = [0, 0];
    const limitReached = Promise.withResolvers();
    const server = await startModelServer(async () => {
      maxOpenRequestCount = Math.max(maxOpenRequestCount, ++openRequestCount);
      if (openRequestCount === 5) limitReached.resolve();
      await limitReached.promise;
      await setImmediate();
      openRequestCount--;
      return DONE_COMPLETION;
    });
    const report = await evaluate(createEvalOptions(server.url, { examples: 30, maxConcurrent: 5 }));
    expect([report.episodes, maxOpenRequestCount]).toEqual([30, 5]);
  });

  test("use the token limit parameter that each server expects", () => {
    const getTokenLimitName = (baseUrl) =>
      getTokenLimitParameter(resolveEndpoint({ baseUrl, headers: { Authorization: "x" } }));
    expect([getTokenLimitName("https://api.openai.com/v1"), getTokenLimitName("http://localhost/v1")]).toEqual([
      "max_completion_tokens",
      "max_tokens",
    ]);
  });
});

describe("failures", () => {
  test.runIf(IS_FULL_SCALE)("Retry-After is honoured", async () => {
    const requestTimes = [];
    const server = await startModelServer((_body, response) =>
      requestTimes.push(performance.now()) === 1
        ? sendResponse(response, 429, {}, { "retry-after": "1" })
        : DONE_COMPLETION,
    );
    expect(await evaluate(createEvalOptions(server.url))).toMatchObject({ errors: 0, retries: 1 });
    expect(requestTimes[1] - requestTimes[0]).toBeGreaterThan(990);
  });

  test("retry delays increase to a maximum, with jitter, and are never less than Retry-After", () => {
    expect(
      [0, 1, 2, 9].map((retryCount) => [0, 1].map((random) => computeBackoffMs(retryCount, undefined, random))),
    ).toEqual([
      [250, 500],
      [500, 1000],
      [1000, 2000],
      [5000, 10_000],
    ]);
    expect([computeBackoffMs(0, 30_000, 0), computeBackoffMs(0, 30_000, 1)]).toEqual([30_000, 30_125]);
    const retryAfterHeaders = { "retry-after": new Date(Date.now() + 60_000).toUTCString() };
    expect(readResponse({ status: 503, headers: retryAfterHeaders, body: "" }).retryAfterMs).toBeGreaterThan(50_000);
  });

  test.each([
    [400, { error: { message: "too long", code: "context_length_exceeded", param: "messages" } }, "overflow"],
    [400, { object: "error", message: "This model's maximum context length is 4096 tokens." }, "overflow"],
    [400, { error: { message: "try increasing it", type: "exceed_context_size_error" } }, "overflow"],
    [400, { message: "The input (9000 tokens) is longer than the model's context length" }, "overflow"],
    [400, { message: "Input length (160062 tokens) exceeds the maximum allowed length (59862 tokens)." }, "overflow"],
    [400, { error: { message: "Provider returned error", metadata: { raw: "prompt is too long" } } }, "overflow"],
    [500, { error: { message: "try increasing it", type: "exceed_context_size_error" } }, "overflow"],
    [500, { error: { message: "Context size has been exceeded.", type: "server_error" } }, "transient"],
    [403, { error: { message: "flagged", metadata: { reasons: ["fraud"], flagged_input: "SSN" } } }, "rejected"],
    [200, createCompletion({ content: "" }, null), "transient"],
    [200, createCompletion({ content: "a" }, null), "reply"],
    [200, createCompletion({ content: "a" }, "insufficient_system_resource"), "transient"],
    [429, { error: { message: "Too many tokens for this context window a minute" } }, "transient"],
    [408, "", "transient"],
    [409, "", "transient"],
    [400, { error: { message: "flagged", param: "messages[1].content" } }, "rejected"],
    [200, createCompletion({ content: "a" }, "content_filter"), "rejected"],
    [200, createCompletion({ content: "a" }, "abort"), "transient"],
    [200, { choices: [{ error: { code: 429, message: "busy" }, message: {} }] }, "transient"],
    [200, { choices: [null] }, "transient"],
    [200, createCompletion({ content: null }), "reply"],
    [200, { choices: [{ finish_reason: "stop" }] }, "reply"],
    [200, createCompletion({ content: null }, "tool_calls"), "transient"],
    [200, createCompletion({ content: "" }, "model_context_window_exceeded"), "overflow"],
    [200, { error: { message: "prompt is too long: 9000 tokens > 8192 maximum" } }, "overflow"],
    [400, [{ error: { message: "The input token count (9) exceeds the maximum number of tokens" } }], "overflow"],
    [413, { error: { message: "Reduce the length of the messages", code: "rate_limit_exceeded" } }, "rejected"],
    [400, { message: "Too many tokens, please wait before trying again." }, "rejected"],
    [500, { message: "context deadline exceeded" }, "transient"],
    [413, "Request Entity Too Large", "rejected"],
  ])("%s %j is %s", (status, body, kind) => {
    expect(readResponse({ status, headers: {}, body: JSON.stringify(body) }).kind).toBe(kind);
  });

  test.each([
    [401, { error: { message: "Incorrect API key" } }, /HTTP 401: Incorrect API key.*-k/],
    [403, "Forbidden", /HTTP 403.*-k/],
    [429, { error: { message: "Out of credit", code: "insufficient_quota" } }, /Out of credit/],
    [404, { message: "The model `x` does not exist." }, /does not exist.*check -m/],
    [400, { error: { message: "x is not a valid model ID" } }, /check -m/],
    [400, { error: { message: "Too hot", param: "temperature" } }, /Too hot.*-T/],
    [404, { detail: "Not Found" }, /Not Found.*\/v1/],
    [307, "", /HTTP 307.*check -b/],
    [200, "<html>Welcome</html>", /not a chat completion.*check -b/],
  ])("%s %j stops the run immediately, and leaves no directory", async (status, body, cause) => {
    const server = await startModelServer((_body, response) =>
      sendResponse(response, status, body, { location: "/elsewhere" }),
    );
    const cwd = createTempDirectory();
    const result = await runCli("eval", "pdf-form-fill", "-b", server.url, "-n", 5000, "-c", 4, { cwd });
    expect([result.status, result.stderr]).toEqual([1, expect.stringMatching(cause)]);
    expect(server.requestCount).toBeLessThanOrEqual(4);
    expect(readdirSync(join(cwd, "out/evals"))).toEqual([]);
  });

  test("a refused connection stops the run, and the directory can be reused with other settings", async () => {
    const closedServer = createServer();
    await new Promise((resolve) => closedServer.listen(0, "127.0.0.1", resolve));
    const options = createEvalOptions(`http://127.0.0.1:${closedServer.address().port}/v1`);
    closedServer.close();
    await expect(evaluate(options)).rejects.toThrow(/ECONNREFUSED.*check -b/);
    const server = await startModelServer(() => DONE_COMPLETION);
    expect((await evaluate({ ...options, baseUrl: server.url, model: "other" })).errors).toBe(0);
  });

  test.each([
    [400, "tools are off", "tools are off"],
    [500, "no chat template", "no chat template"],
    [400, "'max_tokens' is too large. The maximum context length is 8192", "lower -t"],
  ])("a server that responds to every request with %s %s stops the run", async (status, message, expectedMessage) => {
    const server = await startModelServer((_body, response) => sendResponse(response, status, { message }));
    await expect(evaluate(createEvalOptions(server.url, { examples: 5000, maxRetries: 0 }))).rejects.toThrow(
      expectedMessage,
    );
    expect(server.requestCount).toBeLessThan(100);
  });

  test("a first prompt that exceeds the context length is an error, not a score of 0", async () => {
    const server = await startModelServer((_body, response) =>
      sendResponse(response, 400, { message: "prompt is too long" }),
    );
    expect((await evaluate(createEvalOptions(server.url))).error_causes).toEqual({ "HTTP 400: prompt is too long": 1 });
  });

  test("prompts that are always rejected do not prevent extending a run", async () => {
    let rejectionCount = 0;
    const server = await startModelServer((_body, response) =>
      server.requestCount > 1 && ++rejectionCount <= 140
        ? sendResponse(response, 400, { message: "flagged" })
        : DONE_COMPLETION,
    );
    const options = createEvalOptions(server.url, { maxConcurrent: 1, envArgs: { curriculum_tier: 0 } });
    await evaluate({ ...options, examples: 71 });
    expect(await evaluate({ ...options, examples: 80 })).toMatchObject({ episodes: 80, errors: 70 });
  });

  test("a run that stops in a default output directory prints the --out value for resuming", async () => {
    const server = await startModelServer((_body, response) =>
      server.requestCount > 2 ? sendResponse(response, 402, "pay") : DONE_COMPLETION,
    );
    const { stderr } = await runCli("eval", "pdf-form-fill", "-b", server.url, "-c", 1, { cwd: createTempDirectory() });
    expect(stderr).toMatch(/saving to (.+)\n.*HTTP 402: pay; .*add --out \1\n$/);
  });

  test("control characters from the server are escaped in --json output", async () => {
    const server = await startModelServer((_body, response) => sendResponse(response, 400, { message: "\x9b2J" }));
    const { stdout } = await runCli("eval", "pdf-form-fill", "-b", server.url, "-n", 1, "--json", {
      cwd: createTempDirectory(),
    });
    expect([stdout.includes("\x9b"), JSON.parse(stdout).error_causes]).toEqual([false, { "HTTP 400: \x9b2J": 1 }]);
  });

  test("respond must return a message, and the Retry-After header of its errors is honoured", async () => {
    const respondWithChoice = () => DONE_COMPLETION.choices[0];
    await expect(evaluate(createEvalOptions(undefined, { respond: respondWithChoice }))).rejects.toThrow(
      "must return a message",
    );
    const error = Object.assign(new Error("busy"), { status: 429, headers: new Headers({ "Retry-After": "7200" }) });
    const { error_causes } = await evaluate(createEvalOptions(undefined, { respond: () => Promise.reject(error) }));
    expect(error_causes).toEqual({ "HTTP 429: busy (retry in over an hour)": 1 });
  });

  test("a response of more than 16 MiB is an error", async () => {
    const server = await startModelServer(() => createCompletion({ content: "a".repeat(2 ** 24) }));
    expect((await evaluate(createEvalOptions(server.url))).error_causes).toEqual({ "the response is over 16 MiB": 1 });
  });
});

describe("secrets", () => {
  test("OPENAI_API_KEY is sent only to OpenAI, unless -k names it", () => {
    setVariables({ OPENAI_API_KEY: "sk-own\n", OPENAI_BASE_URL: "" });
    const getAuthorization = (options) => resolveEndpoint(options).headers.authorization;
    expect(resolveEndpoint({}).url).toBe("https://api.openai.com/v1/chat/completions");
    expect([
      getAuthorization({}),
      getAuthorization({ baseUrl: "http://localhost/v1", apiKeyVar: "OPENAI_API_KEY" }),
    ]).toEqual(Array(2).fill("Bearer sk-own"));
    for (const baseUrl of ["http://localhost/v1", "http://api.openai.com/v1", "https://api.openai.com.example/v1"])
      expect(getAuthorization({ baseUrl })).toBeUndefined();
    setVariables({ OPENAI_BASE_URL: "http://localhost/v1" });
    expect(() => resolveEndpoint({})).toThrow("OPENAI_BASE_URL is set");
  });

  test.each([
    [500, (url) => ["-b", `${url}?key=SECRETquery`, "-k", "MY_KEY", "--header", "X-Token: SECRETheader"]],
    [401, (url) => ["-b", url.replace("//", "//SECRETuser:SECRET%2Fword@")]],
  ])("that a server echoes with status %s appear in no file or output", async (status, createFlags) => {
    const echoedRequests = [];
    const server = await startModelServer((_body, response, { headers, url }) => {
      const credentials = Buffer.from(headers.authorization.split(" ")[1], "base64").toString();
      echoedRequests.push(`${url} ${JSON.stringify(headers)} ${status === 401 ? credentials : ""}`);
      sendResponse(response, status, { error: { message: echoedRequests[0] } });
    });
    const outputDirectory = createTempDirectory();
    setVariables({ MY_KEY: "SECRETkey", ROLLMILL_DEBUG: "1" });
    const { stdout, stderr } = await runCli(
      "eval",
      "pdf-form-fill",
      ...createFlags(server.url),
      "-n",
      1,
      "--max-retries",
      0,
      "--out",
      outputDirectory,
    );
    expect(echoedRequests[0]).toMatch(
      status === 500 ? /SECRETquery(?=.*Bearer SECRETkey)(?=.*SECRETheader)/ : /SECRETuser:SECRET\/word/,
    );
    const files = readdirSync(outputDirectory, { recursive: true }).filter((name) => name.includes("."));
    const allOutput = stdout + stderr + files.map((name) => readFileSync(join(outputDirectory, name), "utf8"));
    expect(allOutput).toContain("[hidden]");
    expect(allOutput).not.toMatch(/SECRET|U0VDUkVU/);
  });

  test.each([
    [["-k", "sk-SECRET"], "-k takes the name"],
    [["-k", "NO_SUCH_KEY"], "NO_SUCH_KEY is not set"],
    [["--header", "SECRET"], "--header takes"],
    [["--header", "X-Key: SECRET\n2"], "x-key header"],
    [["-b", "user:SECRET@localhost"], "-b must be"],
    [["-S", '{"extra_headers":{"a":"SECRET"}}'], "use --header"],
    [["-S", '{"n":4}'], "use -r"],
    [["-T", "-1"], "temperature must be"],
    [["--format", "trl"], "--allow-eval"],
  ])("%j is a usage error, and no request is sent", async (flags, message) => {
    const server = await startModelServer(() => DONE_COMPLETION);
    const cwd = createTempDirectory();
    const { status, stderr } = await runCli("eval", "pdf-form-fill", "-b", server.url, ...flags, { cwd });
    expect([status, stderr, server.requestCount, existsSync(join(cwd, "out"))]).toEqual([
      2,
      expect.stringContaining(message),
      0,
      false,
    ]);
    expect(stderr).not.toContain("SECRET");
  });
});
