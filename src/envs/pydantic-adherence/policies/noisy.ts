import type { Policy } from "../../../core/environment.ts";
import { Random } from "../../../core/random.ts";
import type { AdherenceAction, AdherenceView } from "../chat.ts";
import type { Solution } from "../task.ts";

/** The fraction of mistakes that corrupt the reply's format instead of its values. */
const FORMAT_MISTAKE_PROBABILITY = 0.25;
const PREAMBLES = ["Here is the JSON:", "Sure! This object fits the model:", "The following should pass validation."];

/** Functions that corrupt the text of any non-empty JSON object. */
const FORMAT_MISTAKES: Record<string, (json: string, random: Random) => string> = {
  prose_before: (json, random) => `${random.pick(PREAMBLES)}\n\n\`\`\`json\n${json}\n\`\`\``,
  prose_after: (json) => `${json}\n\nLet me know if you need any changes.`,
  trailing_comma: (json) => json.replace(/\s*\}\s*$/, ",$&"),
  single_quotes: (json) => json.replaceAll('"', "'"),
  cut_short: (json, random) =>
    json.slice(0, random.nextIntInRange(json.length >> 1, json.lastIndexOf("}"))).toWellFormed(),
  array: (json) => `[${json}]`,
};
const FORMAT_MISTAKE_KINDS = Object.keys(FORMAT_MISTAKES);

/** Makes a labelled mistake, and corrects it after receiving the validation error. */
export class NoisyPolicy implements Policy<AdherenceView, AdherenceAction> {
  mistake: string | null = null;
  private readonly random = new Random();

  constructor(
    private readonly rates: { mistake_rate: number; repair_rate: number },
    private readonly getSolution: () => Solution,
  ) {}

  reset(seed: number): void {
    this.random.seed(seed);
  }

  act({ error }: AdherenceView): AdherenceAction {
    const { random, rates } = this;
    const solution = this.getSolution();
    const shouldMakeMistake =
      error === "" ? random.nextBoolean(rates.mistake_rate) : !random.nextBoolean(rates.repair_rate);
    if (!shouldMakeMistake) {
      this.mistake = null;
      return solution.answer;
    }
    if (random.nextBoolean(FORMAT_MISTAKE_PROBABILITY)) {
      this.mistake = random.pick(FORMAT_MISTAKE_KINDS);
      return FORMAT_MISTAKES[this.mistake](solution.answer, random);
    }
    const { kind, reply } = solution.sampleMistake(random);
    this.mistake = kind;
    return reply;
  }
}
