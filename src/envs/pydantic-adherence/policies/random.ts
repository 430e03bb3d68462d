import type { Policy } from "../../../core/environment.ts";
import { Random } from "../../../core/random.ts";
import type { AdherenceAction, AdherenceView } from "../chat.ts";

const FIELD_PATTERN = /^ {2,4}([A-Za-z]\w*): *(\w+)/gm;
const SAMPLE_STRINGS = ["alpha", "north", "sample", "blue", "standard", "Main Street"];

function sampleValue(type: string, random: Random): unknown {
  if (/list|set|tuple/i.test(type)) return [];
  if (/int/i.test(type)) return random.nextInt(100);
  if (/float|decimal/i.test(type)) return random.nextInt(10_000) / 100;
  if (/bool/i.test(type)) return random.nextBoolean(0.5);
  if (/date/i.test(type))
    return `${random.nextIntInRange(2020, 2030)}-0${random.nextIntInRange(1, 9)}-${random.nextIntInRange(10, 28)}`;
  return /str|literal|optional|annotated/i.test(type) ? random.pick(SAMPLE_STRINGS) : {};
}

/**
 * A lower-bound baseline: assigns each field of the prompt's last class a random value of roughly the declared type,
 * and ignores errors.
 */
export class RandomPolicy implements Policy<AdherenceView, AdherenceAction> {
  /** Labels every reply as a mistake, so that it is never a training target. */
  readonly mistake = "guess";
  private readonly random = new Random();

  reset(seed: number): void {
    this.random.seed(seed);
  }

  act({ prompt }: AdherenceView): AdherenceAction {
    const fields = [...prompt.slice(prompt.lastIndexOf("\nclass ") + 1).matchAll(FIELD_PATTERN)];
    return JSON.stringify(Object.fromEntries(fields.map(([, name, type]) => [name, sampleValue(type, this.random)])));
  }
}
