import * as v from "valibot";
import type { Policy } from "../../../core/environment.ts";
import { quoteValue } from "../../../core/errors.ts";
import { createObjectSchema, type ModuleContract, SYNC_FUNCTION_SCHEMA } from "./module-contract.ts";

const POLICY_SCHEMA = createObjectSchema({ act: SYNC_FUNCTION_SCHEMA, reset: v.nullish(SYNC_FUNCTION_SCHEMA) });

/** Delegates to a user's policy, and throws if a call violates the `Policy` contract. */
export class ValidatedPolicy<View, Action> implements Policy<View, Action> {
  constructor(
    private readonly contract: ModuleContract,
    private readonly source: Policy<View, Action>,
  ) {
    contract.checkMembers("policy", POLICY_SCHEMA, source);
  }

  get mistake(): string | null {
    const mistake = this.source.mistake || null;
    if (mistake === null || typeof mistake === "string") return mistake;
    throw this.contract.createError(`the policy's mistake must be a string or null, got ${quoteValue(mistake)}`);
  }

  reset(seed: number): void {
    this.contract.requireSync("reset", this.source.reset?.(seed));
  }

  act(view: View): Action {
    const action = this.contract.requireSync("act", this.source.act(view));
    if (action === undefined) throw this.contract.createError("act() returned undefined; it must return an action");
    return action;
  }
}
