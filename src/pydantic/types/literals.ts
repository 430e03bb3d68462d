import { getAttribute } from "../../python/runtime/attributes.ts";
import { isException, TYPE_ERROR } from "../../python/runtime/exceptions.ts";
import { computeHashKey } from "../../python/runtime/hashing.ts";
import { isEnumMember } from "../../python/runtime/instances.ts";
import { repr } from "../../python/runtime/repr.ts";
import { LITERAL } from "../../python/runtime/type-forms.ts";
import type { HashKey, Value } from "../../python/runtime/values.ts";
import { formatAlternatives } from "../validation/failures.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import type { SchemaFamily } from "../validation/validator.ts";
import { INT_SIZE_FAILURE } from "./numbers.ts";

/** Finds the entry whose key equals an input under Python's `==`. */
export class LiteralLookup<T> {
  private readonly entries = new Map<HashKey, T>();

  constructor(entries: Iterable<readonly [Value, T]>) {
    for (const [key, value] of entries) this.entries.set(computeHashKey(key), value);
  }

  findValue(input: Value): T | undefined {
    try {
      return this.entries.get(computeHashKey(input));
    } catch (error) {
      if (isException(error, TYPE_ERROR)) return undefined;
      throw error;
    }
  }
}

/** pydantic-core converts an int input to 64 bits when the expected values include ints. */
export function isLookupOverflow(input: Value | undefined, expectedValues: readonly Value[]): boolean {
  const isTooLarge = typeof input === "bigint" && BigInt.asIntN(64, input) !== input;
  return isTooLarge && expectedValues.some((value) => typeof value === "number");
}

function createLiteralSchema(literals: readonly Value[]): Schema {
  const build: SchemaFamily["build"] = (_constraints, _isStrict, config) => {
    const usesEnumValues = config.get("use_enum_values") === true;
    const lookup = new LiteralLookup(
      literals.map(
        (value) => [value, usesEnumValues && isEnumMember(value) ? getAttribute(value, "value") : value] as const,
      ),
    );
    const message = `Input should be ${formatAlternatives(literals)}`;
    const name = `literal[${literals.map(repr).join(",")}]`;
    return {
      name: usesEnumValues && literals.some(isEnumMember) ? `function-after[<lambda>(), ${name}]` : name,
      validate(input, state) {
        if (isLookupOverflow(input, literals)) return state.addIssue(...INT_SIZE_FAILURE, input);
        // True and 1 have the same hash key, and a Literal may contain both.
        const match = typeof input !== "string" && literals.includes(input) ? input : lookup.findValue(input);
        return match === undefined ? state.addIssue("literal_error", message, input) : match;
      },
    };
  };
  return new Schema({ kind: "literal", constraints: [], build }, { literals });
}

export const LITERAL_TYPE_GROUP: TypeGroup = {
  resolve: (origin, args) => (origin === LITERAL ? createLiteralSchema([...new Set(args)]) : undefined),
};
