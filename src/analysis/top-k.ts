import { computeStreamId, hashRollout } from "../core/random.ts";
import type { EpisodeRecord } from "../core/record.ts";

export interface Candidate {
  /** The reward with `--worst`, and otherwise 0. */
  rank: number;
  /**
   * A hash of the seed and rollout. It gives a pseudorandom order that is independent of file layout and worker count.
   */
  tieBreaker: number;
  record: EpisodeRecord;
}

const SAMPLE_STREAM_ID = computeStreamId("analysis sample");

export function toCandidate(record: EpisodeRecord, rank: number): Candidate {
  return { rank, tieBreaker: hashRollout(SAMPLE_STREAM_ID, record.seed, record.rollout), record };
}

function compareCandidates(a: Omit<Candidate, "record">, b: Omit<Candidate, "record">): number {
  return a.rank - b.rank || a.tieBreaker - b.tieBreaker;
}

export type RankThreshold = Omit<Candidate, "record"> | null;

/** Keeps the `capacity` lowest-ranked candidates, in bounded memory. */
export class TopK {
  private candidates: Candidate[] = [];

  /** A candidate must sort before `threshold`, which is null until `capacity` candidates are known. */
  constructor(
    private readonly capacity: number,
    public threshold: RankThreshold = null,
  ) {}

  addCandidate(candidate: Candidate): void {
    if (this.capacity === 0 || (this.threshold !== null && compareCandidates(candidate, this.threshold) >= 0)) return;
    if (this.candidates.push(candidate) >= this.capacity * 2) this.selectTop();
  }

  selectTop(): Candidate[] {
    this.candidates = this.candidates.sort(compareCandidates).slice(0, this.capacity);
    const lastCandidate = this.candidates[this.capacity - 1];
    if (lastCandidate) this.threshold = { rank: lastCandidate.rank, tieBreaker: lastCandidate.tieBreaker };
    return this.candidates;
  }
}
