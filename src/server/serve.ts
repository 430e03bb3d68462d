import { once } from "node:events";
import { availableParallelism } from "node:os";
import { resolve } from "node:path";
import { UsageError } from "../core/errors.ts";
import { planTasks } from "../engine/plan/run-plan.ts";
import { isModulePath } from "../envs/loader/user-modules.ts";
import { PrimaryProcess } from "./primary-process.ts";
import type { ServerSettings } from "./settings.ts";
import { isLoopback } from "./transport/addresses.ts";

export interface ServeOptions {
  env: string;
  envArgs?: Record<string, unknown>;
  host: string;
  port: number;
  /** Allows a non-loopback `host` without a token. */
  allowAnyone?: boolean;
  maxSessions: number;
  idleSeconds: number;
  drainSeconds: number;
  workers?: number;
  out?: string;
}

export interface ServeHooks {
  onListening(address: { url: string; workers: number }): void;
  onWarning(warning: string): void;
  /** Starts the drain. */
  stopSignal: AbortSignal;
  /** Ends the drain immediately. */
  forceStopSignal: AbortSignal;
}

const TOKEN_ENV_VARIABLE = "ROLLMILL_TOKEN";
/** A token must also be valid in a URL path. */
const TOKEN_PATTERN = /^[\w.~+=-]{8,}$/;
const EPISODES_PER_SHARD = 1024;

function readToken({ host, allowAnyone }: ServeOptions): string | null {
  const token = process.env[TOKEN_ENV_VARIABLE]?.trim() || null;
  if (token !== null && !TOKEN_PATTERN.test(token))
    throw new UsageError(
      `${TOKEN_ENV_VARIABLE} must have 8 or more letters, digits or dashes; generate one with openssl rand -hex 16`,
    );
  if (token === null && !isLoopback(host) && !allowAnyone)
    throw new UsageError(
      `other machines can reach ${host}; set ${TOKEN_ENV_VARIABLE} to a secret that clients must send, or pass --allow-anyone`,
    );
  return token;
}

/** Serves until `hooks.stopSignal` aborts. Returns the numbers of recorded and unscored episodes. */
export async function serve(options: ServeOptions, hooks: ServeHooks): Promise<{ recorded: number; unscored: number }> {
  const {
    env,
    envArgs = {},
    host,
    port,
    maxSessions,
    idleSeconds,
    out: outputDirectory,
    workers = availableParallelism(),
  } = options;
  const token = readToken(options);
  // Validates the arguments and downloads any dataset before a worker starts.
  const { job } = await planTasks({ env, envArgs });
  const spec = { ...job.spec, served: true as const, shard_examples: EPISODES_PER_SHARD };
  const failureController = new AbortController();
  const events = { onWarning: hooks.onWarning, onFailure: (error: unknown) => failureController.abort(error) };
  const recording =
    outputDirectory === undefined
      ? null
      : await (await import("./recording.ts")).Recording.open(outputDirectory, { ...job, spec }, events);
  const settings: ServerSettings = {
    ...{ env: isModulePath(env) ? resolve(env) : env, envArgs, host, port, token, maxSessions, idleSeconds },
    datasetDigest: spec.dataset?.digest,
    isRecording: recording !== null,
  };
  const primary = new PrimaryProcess(settings, { ...events, onRecord: async (record) => recording?.addRecord(record) });
  let unscoredCount = 0;
  try {
    const boundPort = await primary.start(workers);
    hooks.onListening({ url: `http://${host.includes(":") ? `[${host}]` : host}:${boundPort}`, workers });
    const stopSignal = AbortSignal.any([hooks.stopSignal, failureController.signal]);
    if (!stopSignal.aborted) await once(stopSignal, "abort");
    const drainTimeout = AbortSignal.timeout(options.drainSeconds * 1000);
    unscoredCount = await primary.drain(
      AbortSignal.any([hooks.forceStopSignal, failureController.signal, drainTimeout]),
    );
  } finally {
    await primary.stop();
    const warning = await recording?.close();
    if (warning) hooks.onWarning(warning);
  }
  failureController.signal.throwIfAborted();
  return { recorded: recording?.episodeCount ?? 0, unscored: unscoredCount };
}
