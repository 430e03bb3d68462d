import type { Policy } from "../../../core/environment.ts";
import { DONE_ACTION, type FormAction, INSPECT_PAGE_ACTION } from "../actions.ts";
import { END_OF_PARTS, getRequiredFontSize } from "../form.ts";
import type { FormState } from "../form-state.ts";
import { NO_TEXT } from "../measured-text.ts";
import type { FormView } from "../view.ts";
import { WriteActionBuilder } from "./write-action-builder.ts";

/** Reads the hidden answers, and writes each region once at the required font size. */
export class OraclePolicy implements Policy<FormView, FormAction> {
  private readonly actionBuilder = new WriteActionBuilder();
  private nextFieldIndex = 0;
  private nextPartIndex = END_OF_PARTS;

  constructor(private readonly formState: FormState) {}

  act(view: FormView): FormAction {
    if (view.callCount === 0) {
      this.nextFieldIndex = 0;
      this.nextPartIndex = END_OF_PARTS;
      return INSPECT_PAGE_ACTION;
    }
    const { form } = this.formState;
    for (;;) {
      if (this.nextPartIndex === END_OF_PARTS && this.nextFieldIndex === form.profile.length) return DONE_ACTION;
      const index = this.nextPartIndex === END_OF_PARTS ? form.answers[this.nextFieldIndex++] : this.nextPartIndex;
      this.nextPartIndex = form.nextPartIndexes[index];
      const text = form.expected[index];
      if (text !== NO_TEXT)
        return this.actionBuilder.buildWrite(form.regions[index], text, getRequiredFontSize(form, index));
    }
  }
}
