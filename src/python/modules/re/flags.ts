// re.RegexFlag.
import { Flag } from "../../regex/tree.ts";
import { tryUnwrapInt } from "../../runtime/arguments.ts";
import { defineMembers } from "../../runtime/natives.ts";
import { createBuiltInType, INT, type PyType } from "../../runtime/types.ts";
import { type BinaryOperator, PyObject, type Value } from "../../runtime/values.ts";

const REGEX_FLAG = defineMembers(createBuiltInType("RegexFlag", "", INT), { unsupported: "name value" });

const FLAG_DEFINITIONS: readonly [name: string, letter: string, bit: number][] = [
  ["IGNORECASE", "I", Flag.ignoreCase],
  ["MULTILINE", "M", Flag.multiline],
  ["DOTALL", "S", Flag.dotAll],
  ["UNICODE", "U", Flag.unicode],
  ["VERBOSE", "X", Flag.verbose],
  ["ASCII", "A", Flag.ascii],
];

export const SUPPORTED_FLAGS_MASK = FLAG_DEFINITIONS.reduce((mask, [, , bit]) => mask | bit, 0);

export function formatRegexFlags(flags: number): string {
  return FLAG_DEFINITIONS.flatMap(([name, , bit]) => (flags & bit ? [`re.${name}`] : [])).join("|");
}

class RegexFlag extends PyObject {
  constructor(override readonly primitive: number) {
    super();
  }

  get type(): PyType {
    return REGEX_FLAG;
  }

  override applyBinaryOperator(operator: BinaryOperator, other: Value): Value | undefined {
    const bits = tryUnwrapInt(other);
    return operator === "|" && typeof bits === "number" ? new RegexFlag(this.primitive | bits) : undefined;
  }

  override repr(): string {
    return formatRegexFlags(this.primitive) || "re.NOFLAG";
  }
}

export const FLAG_CONSTANTS: Record<string, Value> = Object.fromEntries([
  ["NOFLAG", new RegexFlag(0)],
  ...FLAG_DEFINITIONS.flatMap(([name, letter, bit]) => {
    const flag = new RegexFlag(bit);
    return [name, letter].map((key) => [key, flag]);
  }),
]);
