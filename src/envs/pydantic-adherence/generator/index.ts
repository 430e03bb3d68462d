import { computeStreamId, Random } from "../../../core/random.ts";
import { composeModels, type GeneratorConfig } from "./compose.ts";
import { DOMAIN_NAMES, getDomainTables } from "./domains/index.ts";
import { sampleMistake } from "./mistakes.ts";

export const DIFFICULTIES = ["easy", "medium", "hard"] as const;
export type Difficulty = (typeof DIFFICULTIES)[number];

export interface GeneratedTask {
  source: string;
  modelName: string;
  /** The only user message, which contains `source`. */
  prompt: string;
  domain: string;
  /** JSON text that passes validation. */
  answer: string;
  /** Returns a reply that is guaranteed to fail validation and differs from `answer` by one mutation. */
  sampleMistake(random: Random): { kind: string; reply: string };
}

const GENERATOR_CONFIGS: Record<Difficulty, GeneratorConfig> = {
  easy: { fieldCounts: [3, 1], nestedFieldCounts: [1, 0], ruleCounts: [1, 0], complexityProbability: 0.15 },
  medium: { fieldCounts: [3, 2], nestedFieldCounts: [2, 0], ruleCounts: [2, 1], complexityProbability: 0.3 },
  hard: { fieldCounts: [4, 2, 2], nestedFieldCounts: [4, 1, 0], ruleCounts: [5, 2, 1], complexityProbability: 0.5 },
};

function buildPrompt(source: string, modelName: string): string {
  return (
    `Write one JSON object that the Pydantic model ${modelName} accepts, custom validators included. ` +
    `The model is defined here:\n\n\`\`\`python\n${source}\`\`\`\n\nReply with only the JSON object.`
  );
}

export function generateTask(seed: number, difficulty: Difficulty): GeneratedTask {
  const random = new Random();
  random.seedTask(computeStreamId("pydantic-adherence"), seed);
  const domain = random.pick(DOMAIN_NAMES);
  const { rootModel, source } = composeModels(getDomainTables(domain), GENERATOR_CONFIGS[difficulty], random);
  const answer = JSON.stringify(rootModel.sampleObject());
  const prompt = buildPrompt(source, rootModel.name);
  const sourceStart = prompt.indexOf(source);
  return {
    // A slice shares the prompt's memory, which matters in a server with thousands of open tasks.
    source: prompt.slice(sourceStart, sourceStart + source.length),
    modelName: rootModel.name,
    prompt,
    domain,
    answer,
    sampleMistake: (mistakeRandom) => sampleMistake(rootModel, answer, mistakeRandom),
  };
}
