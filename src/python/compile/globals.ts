import { BUILT_INS } from "../builtins/index.ts";
import { createPyError, NAME_ERROR, Unsupported } from "../runtime/exceptions.ts";
import type { Value } from "../runtime/values.ts";

/** Python's built-in names that can appear in an annotation. A missing one is unsupported, not a NameError. */
const BUILT_IN_NAME_PATTERN = new RegExp(
  `^(?:__\\w+__|\\w*(?:Error|Warning|Exit|Interrupt|Iteration|ExceptionGroup)|${(
    "aiter anext ascii breakpoint bytearray callable compile complex delattr dir eval exec exit format globals hash " +
      "help id input locals memoryview open quit slice super vars"
  ).replaceAll(" ", "|")})$`,
);

export function mayBeBuiltIn(name: string): boolean {
  return BUILT_IN_NAME_PATTERN.test(name);
}

export function createUndefinedNameError(name: string): unknown {
  return createPyError(NAME_ERROR, `name '${name}' is not defined`);
}

/** A module's variables. A variable that shadows a built-in is initialised to that built-in. */
export class Globals {
  readonly values: (Value | undefined)[] = [];
  private readonly slots = new Map<string, number>();

  resolveSlot(name: string): number {
    let slot = this.slots.get(name);
    if (slot === undefined) {
      slot = this.values.push(BUILT_INS.get(name)) - 1;
      this.slots.set(name, slot);
    }
    return slot;
  }

  /** `values` may be an earlier snapshot of `this.values`. */
  findValue(name: string, values: readonly (Value | undefined)[] = this.values): Value | undefined {
    const slot = this.slots.get(name);
    return slot === undefined ? BUILT_INS.get(name) : values[slot];
  }

  /**
   * Looks up a name in a forward reference, which the static checks have not validated. Throws if the name is
   * undefined.
   */
  requireValue(name: string): Value {
    const value = this.findValue(name);
    if (value !== undefined) return value;
    throw mayBeBuiltIn(name) && !this.slots.has(name)
      ? new Unsupported(`the name ${name}`)
      : createUndefinedNameError(name);
  }
}
