// Writes the files from which trainers sample tasks. They contain prompts but no answers.
import { randomUUID } from "node:crypto";
import { createReadStream, createWriteStream } from "node:fs";
import { lstat } from "node:fs/promises";
import { dirname } from "node:path";
import { text } from "node:stream/consumers";
import { pipeline } from "node:stream/promises";
import { UsageError } from "../core/errors.ts";
import type { Message, Tool } from "../core/messages.ts";
import { type Split, seedAt } from "../core/seeds.ts";
import { checkHoldout } from "../engine/plan/output-plan.ts";
import { type EpisodeOptions, planTasks } from "../engine/plan/run-plan.ts";
import { TierEnvironments } from "../engine/shard/tiers.ts";
import { Session } from "../rollout/session.ts";
import { toResponsesParams } from "../server/protocols/nemo-gym/rows.ts";
import { writeFileAtomically } from "../store/atomic-write.ts";
import { createOutputDirectory } from "../store/directories.ts";

/** The arguments of a reset request. */
interface ResetArguments {
  split: Split;
  index: number;
  env_args: Record<string, unknown>;
}

interface Example {
  task: ResetArguments;
  getPrompt(): Message[];
  tools: readonly Tool[];
}

type TaskFileWriter = (examples: Iterable<Example>) => Iterable<string>;

function* formatJsonLines(examples: Iterable<Example>, toRow: (example: Example) => object): Iterable<string> {
  for (const example of examples) yield `${JSON.stringify(toRow(example))}\n`;
}

/** Configures a plain local chat. By default verifiers would give the model a shell in a hosted sandbox. */
const VERIFIERS_HARNESS_CONFIG = { harness: { id: "null" }, runtime: { type: "subprocess" } };

const WRITERS_BY_TRAINER = {
  "nemo-gym"(examples) {
    const trainer_key = randomUUID();
    return formatJsonLines(examples, ({ task, getPrompt, tools }) => ({
      responses_create_params: toResponsesParams(getPrompt(), tools),
      task,
      trainer_key,
    }));
  },
  // `env_args` is serialized as JSON text, so that Arrow preserves its nulls and integers.
  trl: (examples) =>
    formatJsonLines(examples, ({ task, getPrompt }) => ({
      prompt: getPrompt(),
      ...task,
      env_args: JSON.stringify(task.env_args),
    })),
  *verifiers(examples) {
    yield `{"env": {"player": ${JSON.stringify(VERIFIERS_HARNESS_CONFIG)}, "taskset": {"id": "openenv", "resets": [`;
    let separator = "\n";
    for (const { task } of examples) {
      // verifiers sums the step rewards, and does not notify the server when it truncates an episode.
      yield separator + JSON.stringify({ ...task, rewards: "stepwise" });
      separator = ",\n";
    }
    yield "\n]}}}\n";
  },
} satisfies Record<string, TaskFileWriter>;

type Trainer = keyof typeof WRITERS_BY_TRAINER;

export interface TasksOptions
  extends Pick<EpisodeOptions, "env" | "envArgs" | "tiers" | "split" | "start" | "examples"> {
  for: Trainer;
  out: string;
  allowEval?: boolean;
}

/** Matches the first task of every task file, and no dataset or shard. */
const TASK_FILE_PATTERN = /"split":"(train|eval)","index":\d+,"env_args":/;
const MAX_PROBE_BYTES = 1 << 20;

/** Throws unless `out` is absent, empty or an earlier task file. */
async function checkReplaceable(out: string): Promise<void> {
  const stats = await lstat(out).catch(() => null);
  if (stats === null) return;
  if (!stats.isFile()) throw new UsageError(`${out} is not a regular file; set --out to a file path`);
  if (stats.size > 0 && !TASK_FILE_PATTERN.test(await text(createReadStream(out, { end: MAX_PROBE_BYTES }))))
    throw new UsageError(`${out} exists, and is not a task file; choose another --out`);
}

/** Writes the task file `out`, and returns the task count. */
export async function writeTasks(
  { for: trainer, out, ...options }: TasksOptions,
  signal?: AbortSignal,
): Promise<number> {
  if (trainer === "verifiers" && !out.endsWith(".json"))
    throw new UsageError("--out must end in .json, because verifiers infers the format from the file extension");
  await checkReplaceable(out);
  const { job, examples: taskCount } = await planTasks(options);
  if (!options.allowEval) checkHoldout(job.spec);
  const { split, start } = job.spec;
  const tiers = await TierEnvironments.open(job);
  const variants = tiers.environments.map((environment) => {
    const isResetArgument = ([name]: [string, unknown]): boolean =>
      name in job.spec.env_args && !environment.sourceArgs?.includes(name);
    // An unset argument is written as null, or the server's value would apply.
    const resetArguments = Object.entries(environment.args).filter(isResetArgument);
    const env_args = Object.fromEntries(resetArguments.map(([name, value]) => [name, value ?? null]));
    return { environment, episode: environment.createEpisode(), env_args };
  });
  function* generateExamples(): Iterable<Example> {
    for (let index = start; index < start + taskCount; index++) {
      signal?.throwIfAborted();
      const seed = seedAt(split, index);
      const { environment, episode, env_args } = variants[tiers.pickIndex(seed)];
      const getPrompt = (): Message[] => {
        episode.reset(seed);
        return new Session(environment, episode).messages;
      };
      yield { task: { split, index, env_args }, getPrompt, tools: environment.chat.tools };
    }
  }
  await createOutputDirectory("--out", dirname(out));
  await writeFileAtomically(out, (tempPath) =>
    pipeline(WRITERS_BY_TRAINER[trainer](generateExamples()), createWriteStream(tempPath, { highWaterMark: 1 << 20 })),
  );
  return taskCount;
}
