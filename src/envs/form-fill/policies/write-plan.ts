import type { Random } from "../../../core/random.ts";
import type { MeasuredText } from "../measured-text.ts";
import type { FormView } from "../view.ts";

/** A policy's planned writes, in order. A profile line may need several writes, such as one per tick. */
export class WritePlan {
  writeCount = 0;
  // Indexed by write: the profile line index, the index in `view.regions`, and the text.
  readonly lineIndexes: number[] = [];
  readonly regionIndexes: number[] = [];
  readonly texts: MeasuredText[] = [];

  addWrite(lineIndex: number, regionIndex: number, text: MeasuredText): void {
    const writeIndex = this.writeCount++;
    this.lineIndexes[writeIndex] = lineIndex;
    this.regionIndexes[writeIndex] = regionIndex;
    this.texts[writeIndex] = text;
  }
}

/** Assigns values to regions, using only the view. */
export interface Planner {
  /** `plan` starts empty. */
  planWrites(view: FormView, plan: WritePlan, random: Random): void;
}

export interface FormReader extends Planner {
  /** The regions that could be confused with the region of `lineIndex`. Valid after `planWrites`. */
  findSimilarRegions(view: FormView, lineIndex: number): number[];
}
