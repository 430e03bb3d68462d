import { h32, h32Raw } from "./hash.ts";

const GOLDEN_RATIO = 0x9e3779b9 | 0;
const INT31_TO_FRACTION = 2 ** -31;

const hashInput = new DataView(new ArrayBuffer(16));
const hashInputBytes = new Uint8Array(hashInput.buffer);

/** Hashes one rollout of one task in a stream. The result is the seed that a policy receives. */
export function hashRollout(streamId: number, seed: number, rollout: number): number {
  hashInput.setUint32(0, streamId, true);
  hashInput.setFloat64(4, seed, true);
  hashInput.setUint32(12, rollout, true);
  return h32Raw(hashInputBytes);
}

/** Returns the id of a family of random streams, such as one environment's tasks. */
export function computeStreamId(...names: string[]): number {
  return h32(names.join("\n"));
}

/**
 * A reseedable SplitMix-style generator: a keyed hash of a counter. Consecutive outputs have no data dependency, which
 * suits the roughly 200 samples that make a task. The output sequence is part of every environment's version.
 */
export class Random {
  private counter = 0;
  private key = 0;

  /** Starts the stream of one task. Seeds with the same hash still differ in their key, so none share a stream. */
  seedTask(streamId: number, seed: number): void {
    this.counter = hashRollout(streamId, seed, 0) | 0;
    this.key = Math.imul(seed | 0, GOLDEN_RATIO);
  }

  /** Seeds the generator with `hash`, such as the seed that is passed to a policy. */
  seed(hash: number): void {
    this.counter = hash | 0;
    this.key = Math.imul(hash | 0, GOLDEN_RATIO);
  }

  /** Returns an integer from 0 to `count` - 1. */
  nextInt(count: number): number {
    const bits = this.nextBits();
    // A small `count` uses only integer arithmetic, with a bias below 1 in 2,000.
    return count <= 1024 ? Math.imul(bits >>> 11, count) >>> 21 : ((bits >>> 1) * INT31_TO_FRACTION * count) | 0;
  }

  /** Returns an integer from `min` to `max`, inclusive. */
  nextIntInRange(min: number, max: number): number {
    return min + this.nextInt(max - min + 1);
  }

  nextBoolean(probability: number): boolean {
    return (this.nextBits() >>> 1) * INT31_TO_FRACTION < probability;
  }

  pick<T>(items: readonly T[]): T {
    return items[this.nextInt(items.length)];
  }

  /** Fills the start of `out` with 0 to `count` - 1 in a random order. */
  fillPermutation(out: Int32Array, count: number): void {
    for (let index = 0; index < count; index++) {
      const swapIndex = this.nextInt(index + 1);
      out[index] = out[swapIndex];
      out[swapIndex] = index;
    }
  }

  private nextBits(): number {
    let bits = (this.counter + GOLDEN_RATIO) | 0;
    this.counter = bits;
    bits = Math.imul(bits ^ (bits >>> 16), 0x21f0aaad) ^ this.key;
    return Math.imul(bits ^ (bits >>> 15), 0x735a2d97);
  }
}
