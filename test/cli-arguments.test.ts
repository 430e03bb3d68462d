import { expect, onTestFinished, test, vi } from "vitest";
import { createEnvArgsOption } from "../src/cli/parsers.ts";
import { createProgram } from "../src/cli/program.ts";
import { redactSecrets } from "../src/cli/redact.ts";
import { spawnCliSync, writeTempFile } from "./support/files.ts";

const SECRET = "s3cr3t.value";
const ENV = "pdf-form-fill";

/** Returns the error message from parsing `args`, whether Commander prints it or an option parser throws it. */
async function getUsageError(args) {
  const writeSpy = vi.spyOn(process.stderr, "write").mockImplementation(() => true);
  try {
    const error = await createProgram()
      .parseAsync(args, { from: "user" })
      .catch((parseError) => parseError);
    return writeSpy.mock.calls.join("") || error.message;
  } finally {
    writeSpy.mockRestore();
  }
}

test.each([
  [["eval", ENV, `--api-key=${SECRET}`], /unknown option '--api-key'.*-k/s],
  [["eval", ENV, "--api-key", SECRET], /unknown option '--api-key'/],
  [["eval", ENV, `--token '${SECRET}'\n${SECRET}`], /unknown option '--token'/],
  [["eval", ENV, `-K${SECRET}`], /unknown option '-K'/],
  [[`--password=${SECRET}`, "eval"], /unknown option '--password'/],
  [["eval", ENV, "--header", "Authorization:", "Bearer", SECRET], /too many arguments.*got 3\./],
  [[`KEY=${SECRET}`, "eval"], /unknown command/],
  [["evl"], /unknown command 'evl'.*eval/s],
  [["eval", ENV, "--format", SECRET], /--format.*Allowed choices/],
  [["eval", ENV, "-t", SECRET], /--max-tokens must be an integer/],
  [["eval", ENV, "-t", "1.5"], /got "1.5"/],
  [["eval", ENV, "-T", SECRET], /--temperature must be a number/],
  [["eval", ENV, "-S", `{"k":${SECRET}}`], /not valid JSON/],
  [["eval", ENV, "-S", SECRET], /not valid JSON/],
  [["eval", ENV, "-S", `{"k":"${SECRET}",}`], /at position 20/],
  [["eval", ENV, "-S", `"${SECRET}"`], /not a string/],
])("the usage error for %j states the cause and omits the secret", async (args, cause) => {
  const message = await getUsageError(args);
  expect(message).toMatch(cause);
  expect(message).not.toMatch(/s3cr|\.value/);
});

test.each([
  ['unknown environment "sk-proj-abc123"', 'unknown environment "[hidden]"'],
  ['got "0123456789abcdef0123456789abcdef"', 'got "[hidden]"'],
  ["cannot read https://me:p@ss@host/a.jsonl?sig=abc now", "cannot read https://[hidden]@host/a.jsonl?[hidden] now"],
  ["/home/redis:/me:pass@host does not exist", "/home/redis:/[hidden]@host does not exist"],
  ['got "redis://me:a-long-pass..."', 'got "redis://[hidden]..."'],
  ["ABCDEFGH1234 is not set", "[hidden] is not set"],
])("%s is redacted", (message, expected) => {
  vi.stubEnv("MODEL_KEY", "ABCDEFGH1234");
  onTestFinished(() => vi.unstubAllEnvs());
  expect(redactSecrets(message)).toBe(expected);
});

test.each([
  "as in http://localhost:8000/v1",
  "hf_cache/task-runs/0123456789abcdef0123456789abcdef does not exist",
  "has the digest 0123456789abcdef, and Meta-Llama-3-70B-Instruct-Turbo",
  "OPENAI_API_KEY is not set",
])("%s is unchanged", (message) => expect(redactSecrets(message)).toBe(message));

test("the CLI redacts an API key that is passed as a positional argument", () => {
  expect(spawnCliSync("eval", "sk-proj-abc123")).toMatchObject({
    status: 2,
    stderr: expect.not.stringContaining("abc123"),
  });
});

test("@FILE reads JSON with a byte order mark and CRLF, and merges it", () => {
  const path = writeTempFile('\uFEFF{\r\n  "name": "Zoë"\r\n}\r\n', "args.json");
  expect(createEnvArgsOption().parseArg(`@${path}`, { max_turns: 2 })).toEqual({ max_turns: 2, name: "Zoë" });
});

test("an error in @FILE names the file and the cause", () => {
  const createParseCallback = (content) => () =>
    createEnvArgsOption().parseArg(`@${writeTempFile(content, "args.json")}`);
  expect(createParseCallback('{\n"a": 1,\n}')).toThrow(/args.json is not valid JSON.*line 3/);
  expect(createParseCallback(Buffer.from("\uFEFF{}", "utf16le"))).toThrow(/args.json.*save it as UTF-8/);
  expect(() => createEnvArgsOption().parseArg("@missing.json")).toThrow("missing.json: there is no such file");
});
