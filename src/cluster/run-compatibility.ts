// Checks whether this worker can execute a run. Anyone with write access to Redis can publish a run descriptor, so it
// never determines which code is loaded or where an API key is sent.
import { randomUUID } from "node:crypto";
import { rm, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { getErrorMessage, quoteValue, UsageError } from "../core/errors.ts";
import type { ModuleSpec } from "../core/run-spec.ts";
import type { Connection } from "../engine/plan/eval-plan.ts";
import type { WorkerJob } from "../engine/plan/run-plan.ts";
import { describeModule } from "../envs/loader/module-digest.ts";
import { ENVIRONMENT_IDS } from "../envs/loader/registry.ts";
import { openEnvironment } from "../envs/loader/user-modules.ts";
import { type Endpoint, resolveEndpoint } from "../models/endpoint.ts";
import { readManifest } from "../store/manifest.ts";
import { findFirstDifference } from "../store/run-directory/compatibility.ts";
import { LOCK_PREFIX } from "../store/run-directory/directory-lock.ts";
import { PACKAGE_VERSION, type RunDescriptor } from "./protocol.ts";

/** The worker's command-line configuration. */
export interface WorkerConfig {
  modules: readonly string[];
  endpoint: Endpoint | null;
}

export interface AcceptedRun {
  job: WorkerJob;
  connection: Connection | null;
}

async function checkSharedDirectory({ claim: lockPath, spec }: RunDescriptor): Promise<void> {
  if (lockPath === null) return;
  const runDirectory = dirname(lockPath);
  const manifest = await readManifest(runDirectory).catch(() => null);
  const hint = "the directory must be shared, and at the same path on every machine";
  if (
    manifest === null ||
    findFirstDifference(manifest.spec, spec) !== null ||
    !basename(lockPath).startsWith(LOCK_PREFIX)
  )
    throw new UsageError(`the worker cannot find this run in ${runDirectory}; ${hint}`);
  // A local directory with the same path would not contain the coordinator's lock directory.
  const probePath = join(lockPath, randomUUID());
  await writeFile(probePath, "").catch((error) => {
    throw new UsageError(`the worker cannot write to the coordinator's ${runDirectory} (${error.code}); ${hint}`);
  });
  await rm(probePath, { force: true });
}

async function findModule({ file, digest }: ModuleSpec, paths: readonly string[]): Promise<[string, string]> {
  const candidatePaths = paths.filter((path) => basename(path) === file);
  for (const path of candidatePaths) if ((await describeModule(path)).digest === digest) return [file, resolve(path)];
  throw new UsageError(
    candidatePaths.length > 0
      ? `the worker's ${file} differs from the coordinator's`
      : `the worker was not started with --module ${file}`,
  );
}

function resolveConnection({ model }: RunDescriptor, workerEndpoint: Endpoint | null): Connection | null {
  if (!model) return null;
  const { url, keyVariable, ...limits } = model;
  if (workerEndpoint?.displayUrl === url) return { ...limits, endpoint: workerEndpoint };
  if (keyVariable !== null)
    throw new UsageError(
      `the worker sends an API key only to its configured endpoint; start it with -b ${url} -k ${keyVariable}`,
    );
  // The endpoint needs no key, or is OpenAI's and uses OPENAI_API_KEY.
  return { ...limits, endpoint: resolveEndpoint({ baseUrl: url }) };
}

/** Throws a `UsageError` with the reason if this worker cannot execute the run. */
export async function validateRunCompatibility(
  descriptor: RunDescriptor,
  { modules, endpoint }: WorkerConfig,
): Promise<AcceptedRun> {
  const { release, spec, description } = descriptor;
  if (release !== PACKAGE_VERSION)
    throw new UsageError(`the worker has rollmill ${PACKAGE_VERSION}, and the coordinator ${release}`);
  await checkSharedDirectory(descriptor);
  if (!spec.env_module && !ENVIRONMENT_IDS.includes(spec.env))
    throw new UsageError(`the worker has no environment ${quoteValue(spec.env)}`);
  const requiredModules = [spec.env_module, ...spec.policies.map(({ module }) => module)].filter(
    (module) => module !== undefined,
  );
  const modulePaths = Object.fromEntries(
    await Promise.all(requiredModules.map((module) => findModule(module, modules))),
  );
  const env = spec.env_module ? modulePaths[spec.env_module.file] : spec.env;
  const { version, dataset } = await openEnvironment(env, spec.env_args).catch((error) => {
    throw new UsageError(`the worker cannot open ${spec.env}: ${getErrorMessage(error)}`);
  });
  if (version !== spec.env_version)
    throw new UsageError(`the worker has version ${version} of ${spec.env}, and the coordinator ${spec.env_version}`);
  if (dataset?.summary.digest !== spec.dataset?.digest)
    throw new UsageError(
      `the worker's ${spec.dataset?.name} has the digest ${dataset?.summary.digest}, and the coordinator's ${spec.dataset?.digest}`,
    );
  return { job: { spec, metadata: description, modulePaths }, connection: resolveConnection(descriptor, endpoint) };
}
