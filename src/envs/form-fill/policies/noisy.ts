import type { Policy } from "../../../core/environment.ts";
import { Random } from "../../../core/random.ts";
import { DONE_ACTION, type FormAction, INSPECT_PAGE_ACTION, INSPECT_WRITTEN_REGIONS_ACTION } from "../actions.ts";
import { MIN_FONT_SIZE, READABLE_FONT_SIZE } from "../geometry.ts";
import type { FormView } from "../view.ts";
import { createMistake, type FieldMistake, MISTAKES_BY_KIND, type MistakeContext } from "./mistakes.ts";
import { canReview } from "./planning-policy.ts";
import { WriteActionBuilder } from "./write-action-builder.ts";
import { type FormReader, WritePlan } from "./write-plan.ts";

export interface NoisyArgs {
  mistake_rate: number;
  repair_rate: number;
  review_rate: number;
}

type ActionSequence = Generator<FormAction, FormAction, void>;

const FINAL_MESSAGES = ["I have filled in the form.", "The form is complete.", "All the fields are filled in."];

/** The solver with injected model-like mistakes, some of which it detects on review and repairs. */
export class NoisyPolicy implements Policy<FormView, FormAction> {
  mistake: FieldMistake | "no_done" | null = null;
  private readonly random = new Random();
  private readonly actionBuilder = new WriteActionBuilder();
  private readonly plan = new WritePlan();
  /** For each planned write, the font size to try next. */
  private fontSizes: number[] = [];
  private lastAction: FormAction = DONE_ACTION;
  private actionSequence: ActionSequence | null = null;
  /** The indexes of the writes whose mistake stays undetected, and of those whose mistake a review detects. */
  private undetectedMistakes: number[] = [];
  private detectedMistakes: number[] = [];

  constructor(
    private readonly reader: FormReader,
    private readonly args: NoisyArgs,
  ) {}

  reset(seed: number): void {
    this.random.seed(seed);
    this.actionSequence = null;
    this.mistake = null;
    this.undetectedMistakes = [];
    this.detectedMistakes = [];
  }

  act(view: FormView): FormAction {
    if (view.reply === "written" && view.overflow) this.recordOverflow(view);
    const retryAction = this.mistake === null ? this.actionBuilder.buildOverflowRetry(view) : null;
    this.mistake = null;
    this.actionSequence ??= this.generateActions(view);
    this.lastAction = retryAction ?? this.actionSequence.next().value;
    return this.lastAction;
  }

  /** If a planned value overflowed its target region, reduces the font size for later writes of that value. */
  private recordOverflow(view: FormView): void {
    const { lastAction } = this;
    if (!("fontSize" in lastAction)) return;
    const writeIndex = this.findWriteIndex(view, lastAction.regionId);
    if (writeIndex !== -1 && this.plan.texts[writeIndex] === lastAction.text)
      this.fontSizes[writeIndex] = Math.max(lastAction.fontSize - 1, MIN_FONT_SIZE);
  }

  private findWriteIndex({ regions }: FormView, regionId: number): number {
    const { plan } = this;
    return plan.regionIndexes.findIndex(
      (regionIndex, writeIndex) => writeIndex < plan.writeCount && regions[regionIndex].id === regionId,
    );
  }

  private *generateActions(view: FormView): ActionSequence {
    const { random, args, plan } = this;
    yield INSPECT_PAGE_ACTION;
    plan.writeCount = 0;
    this.reader.planWrites(view, plan, random);
    this.fontSizes = plan.lineIndexes.map(() => READABLE_FONT_SIZE);
    for (let writeIndex = 0; writeIndex < plan.writeCount; writeIndex++) {
      if (random.nextBoolean(args.mistake_rate)) {
        yield this.sampleMistake(view, writeIndex);
        const shouldRepair = random.nextBoolean(args.repair_rate);
        // An error reply triggers an immediate retry. Other mistakes are detected only by a review.
        if (!shouldRepair || view.reply !== "error") {
          (shouldRepair ? this.detectedMistakes : this.undetectedMistakes).push(writeIndex);
          continue;
        }
      }
      yield this.buildPlannedWrite(view, writeIndex);
    }
    if (this.detectedMistakes.length > 0 || (canReview(view) && random.nextBoolean(args.review_rate))) {
      yield INSPECT_WRITTEN_REGIONS_ACTION;
      const { regionIdsToClear, writesToRepeat } = this.findRepairs(view);
      for (const regionId of regionIdsToClear) yield { kind: "clear_region", regionId };
      for (const writeIndex of writesToRepeat) yield this.buildPlannedWrite(view, writeIndex);
    }
    if (!random.nextBoolean(args.mistake_rate)) return DONE_ACTION;
    this.mistake = "no_done";
    return { kind: "message", text: random.pick(FINAL_MESSAGES) };
  }

  private buildPlannedWrite(view: FormView, writeIndex: number): FormAction {
    return this.actionBuilder.buildWrite(
      view.regions[this.plan.regionIndexes[writeIndex]],
      this.plan.texts[writeIndex],
      this.fontSizes[writeIndex],
    );
  }

  private sampleMistake(view: FormView, writeIndex: number): FormAction {
    const { lineIndexes, regionIndexes, texts, writeCount } = this.plan;
    const context: MistakeContext = {
      view,
      profileValue: view.profile[lineIndexes[writeIndex]].value,
      value: texts[writeIndex],
      targetIndex: regionIndexes[writeIndex],
      findSimilarRegions: () => this.reader.findSimilarRegions(view, lineIndexes[writeIndex]),
      findUnusedRegions: () => {
        const plannedRegions = regionIndexes.slice(0, writeCount);
        return view.regions.map((_, index) => index).filter((index) => !plannedRegions.includes(index));
      },
    };
    for (;;) {
      this.mistake = this.random.pick(MISTAKES_BY_KIND[view.regions[context.targetIndex].kind]);
      const action = createMistake(this.mistake, context, this.random);
      if (action !== null) return action;
    }
  }

  /** Compares the review with the plan, and returns the regions to clear and the writes to repeat. */
  private findRepairs(view: FormView): { regionIdsToClear: number[]; writesToRepeat: number[] } {
    const { texts } = this.plan;
    const regionIdsToClear: number[] = [];
    const writesToRepeat = [...this.detectedMistakes];
    for (const { regionId, text } of view.entries) {
      if (!this.detectedMistakes.some((writeIndex) => text.equals(texts[writeIndex]))) continue;
      const regionWriteIndex = this.findWriteIndex(view, regionId);
      if (regionWriteIndex !== -1 && text.equals(texts[regionWriteIndex])) continue;
      // In a field's region the misplaced text may have overwritten the correct value, so repeating that write repairs
      // it.
      if (regionWriteIndex === -1 || this.undetectedMistakes.includes(regionWriteIndex))
        regionIdsToClear.push(regionId);
      else if (!writesToRepeat.includes(regionWriteIndex)) writesToRepeat.push(regionWriteIndex);
    }
    return { regionIdsToClear, writesToRepeat };
  }
}
