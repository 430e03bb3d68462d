import type { Policy } from "../../../core/environment.ts";
import { Random } from "../../../core/random.ts";
import { DONE_ACTION, type FormAction, INSPECT_PAGE_ACTION, INSPECT_WRITTEN_REGIONS_ACTION } from "../actions.ts";
import { MAX_REGION_COUNT } from "../form.ts";
import type { FormView } from "../view.ts";
import { WriteActionBuilder } from "./write-action-builder.ts";
import { type Planner, WritePlan } from "./write-plan.ts";

/** A policy reviews at most once, and only if a call remains for `done`. */
export function canReview(view: FormView): boolean {
  return view.reply !== "entries" && view.callCount + 2 <= view.turnBudget;
}

/**
 * Inspects the page, writes each value to the region that `planner` selects, repairs overflow, reviews with probability
 * `reviewRate`, and submits.
 */
export class PlanningPolicy implements Policy<FormView, FormAction> {
  private readonly random = new Random();
  private readonly actionBuilder = new WriteActionBuilder();
  private readonly plan = new WritePlan();
  private nextWriteIndex = 0;

  constructor(
    private readonly planner: Planner,
    private readonly reviewRate: number,
  ) {}

  reset(seed: number): void {
    this.random.seed(seed);
    this.nextWriteIndex = this.plan.writeCount = 0;
  }

  act(view: FormView): FormAction {
    const { plan } = this;
    if (view.reply === "none") return INSPECT_PAGE_ACTION;
    if (view.reply === "page") this.planner.planWrites(view, plan, this.random);
    const retryAction = this.actionBuilder.buildOverflowRetry(view);
    if (retryAction !== null) return retryAction;
    if (this.nextWriteIndex < plan.writeCount) {
      const writeIndex = this.nextWriteIndex++;
      return this.actionBuilder.buildWrite(view.regions[plan.regionIndexes[writeIndex]], plan.texts[writeIndex]);
    }
    return canReview(view) && this.random.nextBoolean(this.reviewRate) ? INSPECT_WRITTEN_REGIONS_ACTION : DONE_ACTION;
  }
}

const shuffledIndexes = new Int32Array(MAX_REGION_COUNT);

export const randomPlanner: Planner = {
  planWrites({ profile, regions }, plan, random) {
    random.fillPermutation(shuffledIndexes, regions.length);
    for (let lineIndex = 0; lineIndex < profile.length; lineIndex++)
      plan.addWrite(lineIndex, shuffledIndexes[lineIndex], profile[lineIndex].value);
  },
};
