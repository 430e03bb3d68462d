// Declares the commands. Each handler is imported lazily, so that a command does not load the dependencies of the
// others.
import { createRequire } from "node:module";
import { Command, Option } from "commander";
import { MAX_CONCURRENT_EPISODES, MAX_RENDERED_EPISODES, MAX_WORKERS, SHARD_EPISODES } from "../core/limits.ts";
import { FORMAT_NAMES } from "../core/run-spec.ts";
import { SPLITS, type Split } from "../core/seeds.ts";
import { ENVIRONMENT_IDS } from "../envs/loader/registry.ts";
import {
  createEnvArgsOption,
  createIntegerOption,
  createJsonOption,
  createNumberOption,
  createSeedsOption,
} from "./parsers.ts";
import { redactCommanderError } from "./redact.ts";

const ENV_HELP = `${ENVIRONMENT_IDS.join(", ")}, or the path of your own module`;
const RESULTS_HELP = "a run directory or a results file";
const TEMPLATES_HELP = "for a standalone results file of imported forms, the template to render with; may be repeated";
const MODULE_HELP = "the environment module, if the episodes are from a custom environment";
const JSON_HELP = "print the result as one JSON object";

function appendValue(value: string, previousValues: string[] = []): string[] {
  return [...previousValues, value];
}

function createWorkersOption(defaultDescription: string = "one per core"): Option {
  return createIntegerOption("--workers <count>", `worker threads (default: ${defaultDescription})`, 1, MAX_WORKERS);
}

function addOutputOptions(command: Command): Command {
  return command
    .addOption(new Option("--format <name>", "the rows' format (default: jsonl)").choices(FORMAT_NAMES))
    .option("--gzip", "compress the files")
    .option(
      "--filter <condition>",
      "keep only episodes that meet it, as in 'reward>=0.9'; may be repeated",
      appendValue,
    )
    .option("--best", "keep only the best of each example's rollouts")
    .option("--keep-failures", "let a training format keep episodes that are not clean successes")
    .option("--keep-mistakes", "let trl and dpo keep deliberate mistakes, which they cannot mask")
    .option(
      "--allow-eval",
      "let a training format take evaluation episodes, or training tasks that are also evaluation tasks",
    )
    .addOption(createWorkersOption())
    .option("--json", JSON_HELP);
}

function addExampleOptions(command: Command, split: Split): Command {
  return command
    .option("--tiers <mix>", "a mix of curriculum tiers, as in 0=1,2=1,full=2")
    .addOption(createIntegerOption("-n, --examples <count>", "examples (default: train_examples or eval_examples)", 1))
    .addOption(new Option("--split <split>", "which seeds to use").choices(SPLITS).default(split))
    .addOption(createIntegerOption("--start <index>", "the first example within the split (default: 0)", 0))
    .addOption(createEnvArgsOption());
}

function addEpisodeOptions(command: Command, split: Split): Command {
  return addExampleOptions(command, split)
    .addOption(
      createIntegerOption("-r, --rollouts <count>", "rollouts of each example (default: 1)", 1, SHARD_EPISODES),
    )
    .option("--out <dir>", "write the run here, or resume or extend the one that is here")
    .addOption(createIntegerOption("--pdf-sample <count>", "also render this many episodes", 0, MAX_RENDERED_EPISODES))
    .option("--pdf-dir <dir>", "the directory for rendered episodes (default: pdfs, inside --out)")
    .option("--shard <I/N>", "run only slice I of N, counted from 0; other slices may write to the same directory")
    .option("--queue <url>", "distribute the shards to rollmill workers, as in redis://host:6379")
    .addOption(
      createIntegerOption(
        "--lock-seconds <count>",
        "the lock timeout for an unresponsive worker's shards (default: 30)",
        1,
        3600,
      ),
    );
}

function addClusterCommands(program: Command): void {
  program
    .command("merge")
    .description("merge the directories that a run's slices wrote, and verify the result")
    .argument("<runs...>", "the directories")
    .option("--out <dir>", "the destination; optional for a single directory that has every slice")
    .addOption(createWorkersOption())
    .option("--json", JSON_HELP)
    .action(async (runDirectories, options) =>
      (await import("./commands/merge.ts")).runMergeCommand(runDirectories, options),
    );

  program
    .command("worker")
    .description("execute the shards that run and eval put on a queue, until stopped")
    .requiredOption("--queue <url>", "as in redis://host:6379")
    .option("--module <file>", "an environment or policy of your own that runs may use; may be repeated", appendValue)
    .option("-b, --api-base-url <url>", "the one endpoint that gets the key and the headers (default: OpenAI)")
    .option("-k, --api-key-var <name>", "the environment variable that contains that endpoint's key")
    .option("--header <header>", "another HTTP header for that endpoint; may be repeated", appendValue)
    .addOption(createWorkersOption())
    .action(async (options) => (await import("./commands/worker.ts")).runWorkerCommand(options));
}

function addEvalCommand(program: Command): void {
  const evalCommand = program
    .command("eval")
    .description("evaluate a model through an OpenAI-compatible endpoint, and save every episode")
    .argument("<env>", ENV_HELP)
    .option("-m, --model <name>", "the model (default: gpt-4.1-mini)")
    .option("-b, --api-base-url <url>", "the endpoint, as in http://localhost:8000/v1 (default: OpenAI)")
    .option(
      "-k, --api-key-var <name>",
      "the environment variable that contains the key (default: OPENAI_API_KEY, at OpenAI only)",
    )
    .option("--header <header>", "another HTTP header, as in 'X-Title: demo'; may be repeated", appendValue)
    .addOption(
      createIntegerOption(
        "-c, --max-concurrent <count>",
        "episodes in flight (default: 32)",
        1,
        MAX_CONCURRENT_EPISODES,
      ),
    )
    .addOption(createIntegerOption("-t, --max-tokens <count>", "the maximum number of tokens per reply", 1))
    .addOption(createNumberOption("-T, --temperature <number>", "the sampling temperature"))
    .addOption(createJsonOption("-S, --sampling-args <json>", "any other members of the request", '{"top_p": 0.9}'))
    .addOption(createNumberOption("--timeout <seconds>", "the timeout of each request (default: 600)"))
    .addOption(createIntegerOption("--max-retries <count>", "retries of one request (default: 10)", 0, 1000))
    // Aliases for compatibility with vf-eval command lines.
    .addOption(createIntegerOption("--num-examples <count>", "", 1).hideHelp())
    .addOption(createIntegerOption("--rollouts-per-example <count>", "", 1, SHARD_EPISODES).hideHelp())
    .addOption(new Option("-s, --save-results").hideHelp());
  addOutputOptions(addEpisodeOptions(evalCommand, "eval")).action(async (env, options) =>
    (await import("./commands/eval.ts")).runEvalCommand(env, options),
  );
}

function addGenerationCommands(program: Command): void {
  const runCommand = program
    .command("run")
    .description("run a scripted policy; without --out, for scores only")
    .argument("<env>", ENV_HELP)
    .option("--policy <policy>", "oracle, solver, noisy, random, your own module, or a mix as in solver=3,noisy=1")
    .addOption(
      createJsonOption("--policy-args <json>", "the policy's arguments; for a mix, by policy", '{"mistake_rate": 0.2}'),
    );
  addOutputOptions(addEpisodeOptions(runCommand, "train")).action(async (env, options) =>
    (await import("./commands/run.ts")).runPolicyCommand(env, options),
  );

  addEvalCommand(program);

  const exportCommand = program
    .command("export")
    .description("write stored episodes again, in another format or through filters")
    .argument("<run>", RESULTS_HELP)
    .requiredOption("--out <dir>", "where to write")
    .option("--env <module>", MODULE_HELP);
  addOutputOptions(exportCommand).action(async (sourcePath, options) =>
    (await import("./commands/export.ts")).runExportCommand(sourcePath, options),
  );

  program
    .command("import")
    .description("turn a fillable PDF into a template for pdf-form-fill, with a preview image of each page")
    .argument("<pdf>", "a PDF with AcroForm fields")
    .requiredOption("--out <file>", "the template to write, as in form.json")
    .option("--force", "replace a template that differs, and keep it as a backup")
    .option("--json", JSON_HELP)
    .action(async (pdf, options) => (await import("./commands/import.ts")).runImportCommand(pdf, options));
}

function addServingCommands(program: Command): void {
  program
    .command("serve")
    .description("serve an environment to RL trainers, by the OpenEnv and NeMo Gym protocols")
    .argument("<env>", ENV_HELP)
    .option("--host <address>", "any but loopback needs ROLLMILL_TOKEN or --allow-anyone", "127.0.0.1")
    .addOption(createIntegerOption("--port <port>", "0 selects a free port", 0, 65_535).default(8000))
    .option("--allow-anyone", "listen beyond loopback without a token")
    .addOption(createEnvArgsOption())
    .option("--out <dir>", "record the scored episodes here, or add to the recording that is here")
    .addOption(createIntegerOption("--max-sessions <count>", "the maximum number of open sessions", 1).default(16_384))
    .addOption(
      createIntegerOption("--idle-seconds <count>", "free a session after this long without a request", 1).default(
        3600,
      ),
    )
    .addOption(
      createIntegerOption(
        "--drain-seconds <count>",
        "how long to wait for open episodes when stopped",
        0,
        86_400,
      ).default(25),
    )
    .addOption(createIntegerOption("--workers <count>", "processes (default: one per core)", 1, MAX_WORKERS))
    .option("--json", "print the address as one JSON object")
    .action(async (env, options) => (await import("./commands/serve.ts")).runServeCommand(env, options));

  const tasksCommand = program
    .command("tasks")
    .description("write the task file that a trainer needs to use the server")
    .argument("<env>", ENV_HELP)
    .addOption(
      new Option("--for <trainer>", "the trainer that reads the file")
        .choices(["nemo-gym", "trl", "verifiers"])
        .makeOptionMandatory(),
    )
    .requiredOption("--out <file>", "where to write")
    .option("--allow-eval", "allow training tasks that are also evaluation tasks")
    .option("--json", JSON_HELP);
  addExampleOptions(tasksCommand, "train").action(async (env, options) =>
    (await import("./commands/tasks.ts")).runTasksCommand(env, options),
  );
}

function addInspectionCommands(program: Command): void {
  program
    .command("analyze")
    .description("replay and re-score stored episodes, aggregate failure causes, and render a sample")
    .argument("<results>", RESULTS_HELP)
    .requiredOption("--output-dir <dir>", "where to write the report and the episodes")
    .addOption(
      createIntegerOption(
        "--sample <count>",
        "render this many random episodes; without other selectors, only they are read",
        0,
        MAX_RENDERED_EPISODES,
      ),
    )
    .addOption(
      createIntegerOption(
        "--worst <count>",
        "render this many episodes with the lowest reward",
        1,
        MAX_RENDERED_EPISODES,
      ),
    )
    .addOption(createSeedsOption("--seeds <seeds>", "only these seeds, as in 3,17,40-49", MAX_RENDERED_EPISODES))
    .option("--failed", "render only episodes that are not clean successes")
    .option("--templates <file>", TEMPLATES_HELP, appendValue)
    .option("--env <module>", MODULE_HELP)
    .addOption(createWorkersOption())
    .option("--json", JSON_HELP)
    .action(async (path, options) => (await import("./commands/analyze.ts")).runAnalyzeCommand(path, options));

  program
    .command("view")
    .description("open a local page that shows a run's scores, failures and episodes")
    .argument("<results>", RESULTS_HELP)
    .argument("[other]", "a second run, to compare with the first")
    .addOption(createIntegerOption("--port <port>", "0 selects a free port (default: 8800, or a free port)", 0, 65_535))
    .option("--no-open", "only print the address; in a terminal a browser is opened")
    .option("--templates <file>", TEMPLATES_HELP, appendValue)
    .option("--env <module>", MODULE_HELP)
    .addOption(createWorkersOption("the core count minus one"))
    .option("--json", "print the address as one JSON object")
    .action(async (firstPath, secondPath, options) =>
      (await import("./commands/view.ts")).runViewCommand(firstPath, secondPath, options),
    );

  program
    .command("compare")
    .description("compute the paired difference between two runs on their common seeds, with its interval")
    .argument("<a>", RESULTS_HELP)
    .argument("<b>", "the second run; the difference is B minus A")
    .addOption(createWorkersOption())
    .option("--json", JSON_HELP)
    .action(async (firstPath, secondPath, options) =>
      (await import("./commands/compare.ts")).runCompareCommand(firstPath, secondPath, options),
    );

  program
    .command("verify")
    .description("check a run's files against the digests and counts in its manifest")
    .argument("<run>", "a run directory")
    .addOption(createWorkersOption())
    .option("--json", JSON_HELP)
    .action(async (runDirectory, options) =>
      (await import("./commands/verify.ts")).runVerifyCommand(runDirectory, options),
    );

  program
    .command("render")
    .description("render a pdf-form-fill seed: blank and gold PDFs, their PNGs and the hidden manifest")
    .addOption(createIntegerOption("--seed <seed>", "the form's seed", 0, Number.MAX_SAFE_INTEGER).default(10_000))
    .requiredOption("--output-dir <dir>", "where to write the files")
    .addOption(createEnvArgsOption())
    .action(async (options) => (await import("./commands/render.ts")).runRenderCommand(options));
}

function addTestingCommands(program: Command): void {
  program
    .command("check")
    .description("check that scripted rollouts, chat rollouts and replays agree, and that the oracle scores 1")
    .argument("<env>", ENV_HELP)
    .addOption(createIntegerOption("-n, --examples <count>", "examples of each split", 1, 990_000).default(100))
    .addOption(createEnvArgsOption())
    .option("--json", JSON_HELP)
    .action(async (env, options) => (await import("./commands/check.ts")).runCheckCommand(env, options));

  program
    .command("bench")
    .description("measure steps and episodes per second on this machine, by policy, output and worker count")
    .argument("[env]", ENV_HELP, ENVIRONMENT_IDS[0])
    .option("--policy <names>", "the policies to time, comma-separated (default: all)")
    .option("--output <names>", "scores, or any formats but dpo, comma-separated", "scores,jsonl")
    .addOption(
      createIntegerOption("--workers <count>", "one worker count (default: 1, and one per core)", 1, MAX_WORKERS),
    )
    .addOption(createIntegerOption("--seconds <count>", "roughly how long to time each case", 1, 600).default(1))
    .addOption(createEnvArgsOption())
    .option("--json", JSON_HELP)
    .action(async (env, options) => (await import("./commands/bench.ts")).runBenchCommand(env, options));
}

export function createProgram(): Command {
  const { version, description } = createRequire(import.meta.url)("#package");
  const program = new Command("rollmill").description(description).version(version).exitOverride();
  program.configureOutput({ outputError: (message, write) => write(redactCommanderError(message)) });
  addGenerationCommands(program);
  addServingCommands(program);
  addClusterCommands(program);
  addInspectionCommands(program);
  addTestingCommands(program);
  return program;
}
