import type { Environment } from "../../core/environment.ts";
import { UsageError } from "../../core/errors.ts";
import type { Split } from "../../core/seeds.ts";
import { type AdherenceAction, type AdherenceView, adherenceChat } from "./chat.ts";
import { type AdherenceConfig, ENVIRONMENT_ID, GENERATED_DATASET_NAME, parseConfig, VERSION } from "./config.ts";
import { createGeneratedTaskSource } from "./datasets/generated-tasks.ts";
import { AdherenceEpisode, METRICS } from "./episode.ts";
import { ModelCache } from "./models.ts";
import { createDatasetPolicies, POLICIES } from "./policies/index.ts";
import type { TaskSource } from "./task.ts";

const DEFAULT_EXAMPLE_COUNTS = { train: 64, eval: 24 };
/** Each example requires a model compilation, which costs as much as hundreds of validations. */
const EXAMPLES_PER_SHARD = 512;

function resolveExampleCount(config: AdherenceConfig, { dataset }: TaskSource, split: Split): number {
  const configuredCount = config[`${split}_examples`];
  const splitSize = dataset.sizes?.[split];
  if (configuredCount !== undefined && splitSize !== undefined && configuredCount > splitSize) {
    throw new UsageError(
      `${ENVIRONMENT_ID}: ${split}_examples is ${configuredCount}, but the ${split} split of ${config.dataset_name} has ${splitSize}`,
    );
  }
  return configuredCount ?? splitSize ?? DEFAULT_EXAMPLE_COUNTS[split];
}

export async function createEnvironment(args: unknown): Promise<Environment<AdherenceView, AdherenceAction>> {
  const config = parseConfig(args);
  const isGenerated = config.dataset_name === GENERATED_DATASET_NAME;
  const taskSource = isGenerated
    ? createGeneratedTaskSource(config)
    : await (await import("./datasets/row-tasks.ts")).loadRowTaskSource(config);
  const exampleCounts = {
    train: resolveExampleCount(config, taskSource, "train"),
    eval: resolveExampleCount(config, taskSource, "eval"),
  };
  const modelCache = new ModelCache();
  return {
    id: ENVIRONMENT_ID,
    version: VERSION,
    args: { ...config, train_examples: exampleCounts.train, eval_examples: exampleCounts.eval },
    examples: exampleCounts,
    shardExamples: EXAMPLES_PER_SHARD,
    dataset: taskSource.dataset,
    sourceArgs: ["dataset_name", "dataset_split", "holdout", "drop_incompatible_examples"],
    exampleCountArgs: ["train_examples", "eval_examples"],
    metrics: METRICS,
    cleanSuccess: ["pydantic_adherence_reward_func==1"],
    continuesAfterTruncation: true,
    chat: adherenceChat,
    policies: isGenerated ? POLICIES : createDatasetPolicies(config.dataset_name),
    defaultPolicy: "oracle",
    createEpisode: () => new AdherenceEpisode(taskSource, modelCache),
  };
}
