import { isDeepStrictEqual } from "node:util";
import type { ChatCodec, Environment, Policy } from "../core/environment.ts";
import { getErrorMessage } from "../core/errors.ts";
import type { Message } from "../core/messages.ts";
import { listAvailablePolicies } from "../core/policy.ts";
import { type EpisodeRecord, toNamedMetrics } from "../core/record.ts";
import { collectText } from "../encoding/collect-text.ts";
import { TextWriter } from "../encoding/text-writer.ts";
import { PolicyRunner } from "../rollout/policy-runner.ts";
import { replayRecord } from "../rollout/replay.ts";
import { Session } from "../rollout/session.ts";
import type { Encoder } from "../store/formats/format.ts";
import { JSONL_FORMAT } from "../store/formats/jsonl.ts";
import { planOutput } from "./plan/output-plan.ts";
import { getEnvironmentMetadata } from "./plan/run-plan.ts";

export interface CheckResult {
  name: string;
  policy: string;
  episodes: number;
  /** A description of the first mismatch, or null. */
  failure: string | null;
}

/** The input of one check: the record of a scripted rollout on a reused episode. */
interface CheckInput {
  environment: Environment;
  record: EpisodeRecord;
  /** Returns a runner with a new episode. */
  createRunner(): PolicyRunner;
}

const out = new TextWriter();
const encoders = new WeakMap<Environment, Encoder>();

export function createRecordEncoder(environment: Environment): Encoder {
  const metadata = getEnvironmentMetadata(environment);
  const spec = { env: environment.id, env_version: environment.version, output: planOutput({}, metadata) };
  return JSONL_FORMAT.createEncoder({ spec, metadata }) as Encoder;
}

/** Runs an episode and returns the record that `run` would store. */
export function runToRecord(runner: PolicyRunner, seed: number, rollout: number = 0): EpisodeRecord {
  const encoder = encoders.get(runner.environment) ?? createRecordEncoder(runner.environment);
  // The encoder is cached again only after a complete row, so that an exception cannot corrupt the next row.
  encoders.delete(runner.environment);
  encoder.addRow(runner.select(seed, rollout));
  encoders.set(runner.environment, encoder);
  return JSON.parse(String(encoder.flush(true)));
}

/**
 * Runs a policy through a session. If the codec has a view reader, the policy sees only a view parsed from the
 * messages.
 */
export function runThroughSession(runner: PolicyRunner, seed: number): Session {
  const { environment, episode, actor } = runner;
  const { chat } = environment;
  runner.select(seed).begin(actor);
  const session = new Session(environment, episode);
  const getPrompt = (role: Message["role"]): string =>
    session.messages.find((message) => message.role === role)?.content ?? "";
  const reader = chat.createViewReader?.(getPrompt("system"), getPrompt("user"));
  while (!session.done) {
    const action = actor.act(reader ? reader.view : episode.view);
    const name = chat.toolName(action);
    const text = collectText(out, () => chat.writeAction(action, out));
    const reply = name === null ? { content: text } : { tool_calls: [{ function: { name, arguments: text } }] };
    for (const feedback of session.send(reply)) reader?.read(feedback.content);
  }
  return session;
}

function describeDifference(label: string, actual: unknown, expected: unknown): string | null {
  if (isDeepStrictEqual(actual, expected)) return null;
  const formatValue = (value: unknown): string => String(JSON.stringify(value)).slice(0, 300);
  return `${label} is ${formatValue(actual)}, not ${formatValue(expected)}`;
}

function compareSession(session: Session, { messages, reward, metrics, stop_condition }: EpisodeRecord): string | null {
  for (let index = 0; index < Math.max(messages.length, session.messages.length); index++) {
    const difference = describeDifference(`message ${index}`, session.messages[index], messages[index]);
    if (difference) return difference;
  }
  return describeDifference("the result", session.result(), { reward, metrics, stop_condition });
}

const CHECKS: Record<string, (input: CheckInput) => string | null> = {
  "scores agree with and without a transcript": ({ environment, record, createRunner }) => {
    const runner = createRunner();
    runner.select(record.seed).run();
    const scores = [runner.scores[0], toNamedMetrics(environment.metrics, runner.scores)];
    return describeDifference("the score", scores, [record.reward, record.metrics]);
  },
  "chat play agrees with scripted play": ({ record, createRunner }) =>
    compareSession(runThroughSession(createRunner(), record.seed), record),
  "replay agrees with scripted play": ({ environment, record }) =>
    compareSession(replayRecord(environment, record), record),
  "a reused episode equals a fresh one": ({ record, createRunner }) => {
    const freshRecord = runToRecord(createRunner(), record.seed);
    const keys = Object.keys(record) as (keyof EpisodeRecord)[];
    return keys.map((key) => describeDifference(key, record[key], freshRecord[key])).find(Boolean) ?? null;
  },
};

const ORACLE_CHECKS: typeof CHECKS = {
  ...CHECKS,
  "the oracle scores 1": ({ record }) => describeDifference("the reward", record.reward, 1),
};

function checkPolicy(environment: Environment, policy: string, seeds: readonly number[]): CheckResult[] {
  const createRunner = (): PolicyRunner => new PolicyRunner(environment, policy);
  const reusedRunner = createRunner();
  const checks = policy === "oracle" ? ORACLE_CHECKS : CHECKS;
  const results = Object.keys(checks).map((name): CheckResult => ({ name, policy, episodes: 0, failure: null }));
  for (const seed of seeds) {
    let record: EpisodeRecord | undefined;
    for (const result of results) {
      if (result.failure !== null) continue;
      result.episodes++;
      try {
        record ??= runToRecord(reusedRunner, seed);
        const problem = checks[result.name]({ environment, record, createRunner });
        if (problem !== null) result.failure = `seed ${seed}: ${problem}`;
      } catch (error) {
        result.failure = `seed ${seed}: threw ${getErrorMessage(error)}`;
      }
    }
  }
  return results;
}

/** The policy for an environment that has none. It calls each tool once without arguments, and then sends text. */
function createProbePolicy(chat: ChatCodec): Policy {
  let turnIndex = 0;
  return {
    reset() {
      turnIndex = 0;
    },
    act() {
      const tool = chat.tools[turnIndex++];
      return tool ? chat.parseCall(tool.function.name, "{}") : chat.parseText("Done.");
    },
  };
}

/** Checks, for each available policy, that scripted, chat and replayed rollouts give the same episode. */
export function checkEnvironment(environment: Environment, seeds: readonly number[]): CheckResult[] {
  if (Object.keys(environment.policies).length === 0) {
    const policies = { probe: { create: () => createProbePolicy(environment.chat) } };
    return checkPolicy({ ...environment, policies }, "probe", seeds);
  }
  return listAvailablePolicies(environment).flatMap((policy) => checkPolicy(environment, policy, seeds));
}
