import { resolve } from "node:path";
import { Replayer } from "../analysis/replayer.ts";
import type { Environment } from "../core/environment.ts";
import { UsageError } from "../core/errors.ts";
import type { EpisodeRecord } from "../core/record.ts";
import type { EpisodeRenderer, Renderer } from "../core/renderer.ts";
import { formatMix } from "../core/run-spec.ts";
import { ENVIRONMENT_IDS } from "../envs/loader/registry.ts";
import { openStoredEnvironment } from "../envs/loader/user-modules.ts";
import { openResults, readFirstRecord, type StoredResults } from "../store/readers/results.ts";
import type { RunInfo } from "./api.ts";
import { buildEpisodeDetail } from "./episode-detail.ts";
import { findRecord, type RecordKey } from "./find-record.ts";
import { RunIndex } from "./index/run-index.ts";
import type { IndexJob } from "./index/summarize.ts";

export interface RunOptions {
  /** The path of a user's environment module. */
  env?: string;
  templates?: string[];
}

interface RunSource {
  path: string;
  results: StoredResults;
  warnings: string[];
}

async function openRunSource(path: string): Promise<RunSource> {
  const warnings: string[] = [];
  return { path, results: await openResults(path, (warning) => warnings.push(warning)), warnings };
}

/** A run that is open in the viewer. */
export class ViewedRun {
  private constructor(
    private readonly path: string,
    readonly info: RunInfo,
    readonly results: StoredResults,
    readonly job: IndexJob,
    readonly environment: Environment,
    readonly renderer: Renderer | undefined,
    readonly index: RunIndex,
  ) {}

  static async openAll(paths: readonly string[], options: RunOptions): Promise<ViewedRun[]> {
    const sources = await Promise.all(paths.map(openRunSource));
    // When one run uses a user's module, `env` must not be applied to a run of a built-in environment.
    const isBuiltIn = sources.map(({ results }) => ENVIRONMENT_IDS.includes(results.env));
    const getRunOptions = (runIndex: number): RunOptions =>
      isBuiltIn[runIndex] && isBuiltIn.includes(false) ? { ...options, env: undefined } : options;
    return Promise.all(sources.map((source, runIndex) => ViewedRun.open(source, getRunOptions(runIndex))));
  }

  private static async open(
    { path, results, warnings }: RunSource,
    { env: modulePath, templates }: RunOptions,
  ): Promise<ViewedRun> {
    const { name, env, manifest, files } = results;
    const job = { env, envArgs: manifest?.spec.env_args ?? {}, module: modulePath && resolve(modulePath) };
    const environment = await openStoredEnvironment(env, job.module, job.envArgs);
    const policy = manifest ? formatMix(manifest.spec.policies) : (await readFirstRecord(files[0])).policy;
    const args = Object.fromEntries(Object.entries(job.envArgs).filter(([, value]) => value !== null));
    const index = new RunIndex(results, environment.metrics);
    const addWarning = (warning: string): void => index.addWarning(warning);
    for (const warning of warnings) addWarning(warning);
    const renderer = await environment.loadRenderer?.({ originals: results.originals, templates, warn: addWarning });
    return new ViewedRun(path, { name, env, policy, args }, results, job, environment, renderer, index);
  }

  async findEpisode(key: RecordKey): Promise<EpisodeRecord | null> {
    try {
      return await findRecord(this.results, this.index, key);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      // A recording server replaces each full log with a shard that is not in the index, so the run is reopened.
      return findRecord(await openResults(this.path, () => {}), { blocks: [], share: 0 }, key);
    }
  }

  /** Replays `record` on a new episode, because rendering is asynchronous and requests are concurrent. */
  replayForRendering(record: EpisodeRecord): EpisodeRenderer {
    if (this.renderer === undefined) throw new UsageError(`${this.environment.id} has no form to render`);
    const replayer = new Replayer(this.environment);
    replayer.replayRecord(record);
    return this.renderer.createEpisodeRenderer(replayer.episode);
  }

  /** Renders one episode in advance, because the first takes several times as long as later ones. */
  async warmUp(): Promise<void> {
    const record = await readFirstRecord(this.results.files[0]);
    await buildEpisodeDetail(this.environment, record, this.renderer);
    if (Object.keys(this.renderer?.originals ?? {}).length > 0)
      await this.replayForRendering(record).renderOriginalPng();
  }
}
