// Runs the docs' snippets in a project, with local stubs for the inputs and services that the docs assume.
import { cpSync, existsSync, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished } from "vitest";
import { rollouts, run } from "../../../src/index.ts";
import { createAllKindsForm } from "../../import/support.ts";
import { createRow } from "../../pydantic-adherence/support.ts";
import { createTempDirectory, toJsonl } from "../../support/files.ts";
import { createCompletion, getTurnIndex, getUserPrompt, startModelServer } from "../../support/model-server.ts";
import { startRedis } from "../../support/redis.ts";
import { createShell } from "./project.ts";
import { isCloneCommand, isRunnable } from "./snippets.ts";

const MAX_EXAMPLES = 8;
const MAX_CONCURRENT_PAGES = 3;

const ENV_VARIABLES = {
  OPENAI_API_KEY: "none",
  OPENROUTER_API_KEY: "none",
  SLURM_ARRAY_TASK_ID: "0",
  SLURM_CPUS_PER_TASK: "2",
  // These two variables block requests to OpenAI and the hub if `localizeSnippet` misses a URL.
  OPENAI_BASE_URL: "unused",
  HF_HUB_OFFLINE: "1",
  NODE_EXTRA_CA_CERTS: "",
};

const MODEL_STUB_SOURCE = `
import type * as shapes from "rollmill";
async function myModel(_messages: readonly shapes.Message[], _tools?: readonly shapes.Tool[]) {
  return { role: "assistant", content: "I have finished." } satisfies shapes.AssistantMessage;
}`;

const STRICT_COMPILER_OPTIONS = {
  strict: true,
  module: "nodenext",
  target: "esnext",
  skipLibCheck: false,
  types: ["node"],
};

/** Replaces each URL with a local server's, caps counts at MAX_EXAMPLES, and sets `--shard` to 0/1. */
function localizeSnippet(text, { model, redis, shared }) {
  const localizedText = text
    .replaceAll(/https?:\/\/[^\s"']+/g, model)
    .replaceAll(/rediss?:\/\/[^\s"']+/g, redis)
    .replaceAll("/shared/", `${shared}/`)
    .replaceAll(/(?<= -n |\bexamples: )[\d_e]+/g, (count) => Math.min(count.replaceAll("_", ""), MAX_EXAMPLES))
    .replaceAll(/--shard \S+/g, "--shard 0/1");
  if (/\brollmill (serve|view) /.test(localizedText)) return `${localizedText.replace(/ &$/, "")} --port 0`;
  return /\brollmill eval (?!.* -b )/.test(localizedText) ? `${localizedText} -b ${model}` : localizedText;
}

/** Creates the input files that the docs assume, keyed by their names in the docs. */
async function createInputs(projectDirectory) {
  const directory = createTempDirectory();
  const policies = { "out/run": "noisy", "out/before": "noisy", "out/after": "solver", "out/baseline": "solver" };
  for (const [name, policy] of Object.entries(policies))
    await run({ env: "pdf-form-fill", policy, split: "eval", examples: MAX_EXAMPLES, out: join(directory, name) });
  writeFileSync(join(directory, "rows.jsonl"), toJsonl([createRow("Box"), createRow("Bag")]));
  const pdf = await (await createAllKindsForm()).save();
  return {
    ...Object.fromEntries([...Object.keys(policies), "rows.jsonl"].map((name) => [name, join(directory, name)])),
    "form.pdf": pdf,
    "i-9.pdf": pdf,
    "examples/": join(projectDirectory, "node_modules/rollmill/examples"),
  };
}

function copyInputs(inputs, text, directory) {
  const textWithoutOutputs = text.replaceAll(/(--out|\bout:) \S+/g, "");
  for (const [name, source] of Object.entries(inputs))
    if (textWithoutOutputs.includes(name) && !existsSync(join(directory, name)))
      cpSync(source, join(directory, name), { recursive: true });
}

async function fetchExpectingOk(url) {
  const response = await fetch(url);
  expect(response.status, String(url)).toBe(200);
  return response.text();
}

/** Long-running commands: `ready` matches the startup message, and `probe` checks the running service. */
const SERVICE_CHECKS = {
  worker: { ready: /is waiting for runs/, probe() {} },
  serve: { ready: /http:\S+(?=\s)/, probe: (url) => fetchExpectingOk(`${url}/health`) },
  view: {
    ready: /http:\S+(?=\s)/,
    async probe(url) {
      const files = (await fetchExpectingOk(url)).match(/(?<=")\/[\w/-]+\.\w+(?=")/g);
      expect(files).toContain("/page.js");
      for (const path of [...files, "/regular.ttf", "api/overview"]) await fetchExpectingOk(new URL(path, url));
    },
  },
};

/** Starts a service and returns a function that stops it. */
async function startService(shell, script, directory, { ready, probe }) {
  const { child, output, succeeded } = shell.start(script.replace(/\brollmill (?=\w+ .*$)/, "exec $&"), directory);
  onTestFinished(() => child.kill("SIGKILL"));
  const matchReadyMessage = () => ready.exec(output.stdout + output.stderr);
  while (!matchReadyMessage()) {
    const hasEnded = await Promise.race([sleep(20, false), succeeded.then(() => true)]);
    if (hasEnded) throw new Error(`${script} exited before it was ready`);
  }
  await probe(matchReadyMessage()[0]);
  return () => {
    child.kill("SIGTERM");
    return succeeded;
  };
}

/** Snippet runners by language. A runner that starts a service returns a function that stops it. */
const SNIPPET_RUNNERS = {
  async sh({ text, variables }, { shell, directory }) {
    const [, command] = /^(?:\w+=\S* )*rollmill ([\w-]+)/.exec(text) ?? [];
    if (!command)
      throw new Error(`${text} is not a rollmill command; run it, or list it in SKIPPED_SNIPPETS with the reason`);
    const script = [...variables, text].join("\n");
    if (command in SERVICE_CHECKS) return startService(shell, script, directory, SERVICE_CHECKS[command]);
    await shell.run(script, directory);
  },
  async ts({ text }, { shell, directory }) {
    await runTypeScript(shell, text + MODEL_STUB_SOURCE, directory);
  },
  async python({ text }, { shell, directory }) {
    writeFileSync(join(directory, "snippet.py"), `import datasets\n${text}`);
    await shell.run(
      `HF_HOME=hub PYTHONPYCACHEPREFIX='${resolve(".venv/bytecode")}' '${resolve(".venv/training/bin/python")}' snippet.py`,
      directory,
    );
  },
  json({ text }) {
    // A block is one JSON value, or one object per line.
    for (const value of text.split(/(?<=\})\n(?=\{)/)) JSON.parse(value);
  },
};

/** Compiles a module in a strict project, which checks rollmill's declarations too, and returns what it prints. */
export function runTypeScript(shell, source, directory) {
  writeFileSync(join(directory, "main.ts"), source);
  writeFileSync(
    join(directory, "tsconfig.json"),
    JSON.stringify({ compilerOptions: STRICT_COMPILER_OPTIONS, files: ["main.ts"] }),
  );
  return shell.run(`'${resolve("node_modules/.bin/tsc")}' && node main.js`, directory);
}

/** Runs a page's snippets in order in a separate directory. Services stop at the end of the block that started them. */
async function runPageSnippets({ path, blocks }, { shell, inputs, model }) {
  const directory = join(shell.cwd, "pages", path);
  mkdirSync(directory, { recursive: true });
  for (const { language, snippets } of blocks) {
    const redisUrl = snippets.some(({ text }) => /rediss?:/.test(text)) ? (await startRedis()).url : "";
    const localTargets = { model, redis: redisUrl, shared: mkdtempSync(join(directory, "shared-")) };
    const stopFunctions = [];
    for (const { text, variables = [] } of snippets.filter(
      (snippet) => isRunnable(snippet) && !isCloneCommand(snippet),
    )) {
      if (!(language in SNIPPET_RUNNERS)) throw new Error(`${path}: no runner for this "${language}" block:\n${text}`);
      const snippet = {
        text: localizeSnippet(text, localTargets),
        variables: variables.map((line) => localizeSnippet(line, localTargets)),
      };
      copyInputs(inputs, text, directory);
      stopFunctions.push(await SNIPPET_RUNNERS[language](snippet, { shell, directory }));
    }
    for (const stopService of stopFunctions) await stopService?.();
  }
}

/**
 * Starts a model server that replays the oracle on the first MAX_EXAMPLES training tasks and makes no tool call on any
 * other.
 */
async function startModel() {
  const turnsByPrompt = new Map();
  for await (const record of rollouts({ env: "pdf-form-fill", policy: "oracle", examples: MAX_EXAMPLES, workers: 1 }))
    turnsByPrompt.set(
      getUserPrompt(record),
      record.messages.filter(({ role }) => role === "assistant"),
    );
  return startModelServer((body) =>
    createCompletion(turnsByPrompt.get(getUserPrompt(body))?.[getTurnIndex(body)] ?? { content: "I give up." }),
  );
}

/** Runs the snippets of `pages` and returns the error messages by page path. */
export async function runDocSnippets(projectDirectory, pages) {
  const model = await startModel();
  const shell = createShell(projectDirectory, { ...ENV_VARIABLES, XDG_CACHE_HOME: createTempDirectory() });
  const context = { shell, inputs: await createInputs(projectDirectory), model: model.url };
  const [pageQueue, errorsByPage] = [pages.values(), {}];
  const drainPageQueue = async () => {
    for (const page of pageQueue) {
      await runPageSnippets(page, context).catch(({ message }) => {
        errorsByPage[page.path] = message;
      });
    }
  };
  await Promise.all(Array.from({ length: MAX_CONCURRENT_PAGES }, drainPageQueue));
  return errorsByPage;
}
