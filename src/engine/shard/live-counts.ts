import type { EndpointHealth } from "../../models/client.ts";
import { addCounts, type Counts } from "../../stats/counts.ts";

const PROGRESS_COUNTERS = ["episodes", "skipped", "errors", "steps", "tokens", "retries", "reward"] as const;
const COUNTER_NAMES = [...PROGRESS_COUNTERS, "successes", "inFlight"] as const;
type CounterName = (typeof COUNTER_NAMES)[number];

/** Atomic addition supports only integers, so rewards are stored in fixed point. */
const REWARD_SCALE = 1e6;
const IN_FLIGHT_INDEX = COUNTER_NAMES.indexOf("inFlight");

/** Counters that all threads of a model run share: its progress, and the number of episodes in flight. */
export class LiveCounts implements EndpointHealth {
  private readonly counters: BigInt64Array<SharedArrayBuffer>;
  private readonly reportedCounts: Counts = {};

  constructor(readonly sharedBuffer: SharedArrayBuffer = new SharedArrayBuffer(COUNTER_NAMES.length * 8)) {
    this.counters = new BigInt64Array(sharedBuffer);
  }

  get(name: CounterName): number {
    return Number(Atomics.load(this.counters, COUNTER_NAMES.indexOf(name))) / (name === "reward" ? REWARD_SCALE : 1);
  }

  add(name: CounterName, amount: number = 1): void {
    Atomics.add(
      this.counters,
      COUNTER_NAMES.indexOf(name),
      BigInt(Math.round(name === "reward" ? amount * REWARD_SCALE : amount)),
    );
  }

  /** Returns the increments since the previous call, for a coordinator on another machine. */
  takeDeltas(): Counts {
    const deltas = PROGRESS_COUNTERS.map((name) => [name, this.get(name) - (this.reportedCounts[name] ?? 0)]);
    addCounts(this.reportedCounts, Object.fromEntries(deltas));
    return Object.fromEntries(deltas);
  }

  addDeltas(deltas: Counts): void {
    for (const name of PROGRESS_COUNTERS) this.add(name, deltas[name] ?? 0);
  }

  get successCount(): number {
    return this.get("successes");
  }

  recordSuccess(): void {
    this.add("successes");
  }

  recordRetry(): void {
    this.add("retries");
  }

  /** Waits until fewer than `limit` episodes are in flight, and then increments that count. */
  async acquireSlot(limit: number): Promise<void> {
    const { counters } = this;
    for (;;) {
      const inFlightCount = Atomics.load(counters, IN_FLIGHT_INDEX);
      if (inFlightCount >= limit) await Atomics.waitAsync(counters, IN_FLIGHT_INDEX, inFlightCount).value;
      else if (Atomics.compareExchange(counters, IN_FLIGHT_INDEX, inFlightCount, inFlightCount + 1n) === inFlightCount)
        return;
    }
  }

  releaseSlot(): void {
    Atomics.sub(this.counters, IN_FLIGHT_INDEX, 1n);
    Atomics.notify(this.counters, IN_FLIGHT_INDEX);
  }
}
