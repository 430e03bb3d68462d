import type { Environment } from "../../core/environment.ts";
import { UsageError } from "../../core/errors.ts";
import { computeStreamId } from "../../core/random.ts";
import { WeightedChoice } from "../../core/weighted-choice.ts";
import { openEnvironment } from "../../envs/loader/user-modules.ts";
import { applyTier, type WorkerJob } from "../plan/run-plan.ts";

/** One instance of a run's environment for each tier of its mix. */
export class TierEnvironments {
  private constructor(
    readonly environments: readonly Environment[],
    private readonly tierChoice: WeightedChoice,
  ) {}

  static async open({ spec, modulePaths }: WorkerJob): Promise<TierEnvironments> {
    const env = spec.env_module ? modulePaths[spec.env_module.file] : spec.env;
    const baseEnvironment = await openEnvironment(env, spec.env_args);
    const variants = spec.tiers?.map(({ tier }) =>
      openEnvironment(env, applyTier(baseEnvironment, spec.env_args, tier)),
    );
    const environments = variants ? await Promise.all(variants) : [baseEnvironment];
    if (environments.some(({ dataset }) => dataset?.summary.digest !== spec.dataset?.digest))
      throw new UsageError(`${spec.dataset?.name} changed while the run was starting; run the command again`);
    return new TierEnvironments(
      environments,
      new WeightedChoice(computeStreamId(spec.env, "tier mix"), spec.tiers ?? []),
    );
  }

  pickIndex(seed: number): number {
    return this.tierChoice.pickIndex(seed, 0);
  }
}
