import { computeStreamId } from "../../core/random.ts";
import type { TaskRollouts } from "../../core/rollout.ts";
import { WeightedChoice } from "../../core/weighted-choice.ts";
import { loadPolicyModule } from "../../envs/loader/user-modules.ts";
import { ChatPolicyRunner } from "../../rollout/chat-policy-runner.ts";
import { type BasePolicyRunner, PolicyRunner } from "../../rollout/policy-runner.ts";
import type { WorkerJob } from "../plan/run-plan.ts";
import { TierEnvironments } from "./tiers.ts";

/** One runner for each tier and policy of a run. It yields the rollouts of the task that `seed` selects. */
export class RolloutGroup implements TaskRollouts {
  seed = 0;
  readonly size: number;
  private readonly policyChoice: WeightedChoice;

  private constructor(
    { spec }: WorkerJob,
    private readonly tiers: TierEnvironments,
    private readonly runnersByTier: BasePolicyRunner[][],
  ) {
    this.size = spec.rollouts;
    this.policyChoice = new WeightedChoice(computeStreamId(spec.env, "policy mix"), spec.policies);
  }

  static async create(job: WorkerJob): Promise<RolloutGroup> {
    const { spec, modulePaths } = job;
    const tiers = await TierEnvironments.open(job);
    const runnersByTier = tiers.environments.map((environment) => {
      const runners = spec.policies.map(async ({ name, args, module }) =>
        module
          ? new ChatPolicyRunner(environment, name, await loadPolicyModule(modulePaths[name], args))
          : new PolicyRunner(environment, name, args, spec.env_module !== undefined),
      );
      return Promise.all(runners);
    });
    return new RolloutGroup(job, tiers, await Promise.all(runnersByTier));
  }

  getRollout(rollout: number): BasePolicyRunner {
    const { seed } = this;
    return this.runnersByTier[this.tiers.pickIndex(seed)][this.policyChoice.pickIndex(seed, rollout)].select(
      seed,
      rollout,
    );
  }
}
