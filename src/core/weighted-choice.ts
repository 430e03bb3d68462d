import { hashRollout } from "./random.ts";

/** Picks an index by weight, as a function of the seed and the rollout only. */
export class WeightedChoice {
  private readonly upperBounds: number[];

  constructor(
    private readonly streamId: number,
    choices: readonly { weight: number }[],
  ) {
    const totalWeight = choices.reduce((sum, { weight }) => sum + weight, 0);
    let cumulativeWeight = 0;
    this.upperBounds = choices.slice(0, -1).map(({ weight }) => {
      cumulativeWeight += weight;
      return (cumulativeWeight / totalWeight) * 2 ** 32;
    });
  }

  pickIndex(seed: number, rollout: number): number {
    const { upperBounds } = this;
    if (upperBounds.length === 0) return 0;
    const hash = hashRollout(this.streamId, seed, rollout);
    let index = 0;
    while (index < upperBounds.length && hash >= upperBounds[index]) index++;
    return index;
  }
}
