import { toAsciiNumerals } from "../../python/builtins/unicode.ts";
import { call } from "../../python/runtime/attributes.ts";
import { isTrue } from "../../python/runtime/comparison.ts";
import { isException, Unsupported, VALUE_ERROR } from "../../python/runtime/exceptions.ts";
import { format } from "../../python/runtime/formatting/format.ts";
import { Instance } from "../../python/runtime/instances.ts";
import { consumeStepsForSize } from "../../python/runtime/limits.ts";
import { defineMembers } from "../../python/runtime/natives.ts";
import { PyFloat } from "../../python/runtime/scalars.ts";
import { createBuiltInType, INT, STR } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import type { TypeGroup } from "../validation/markers.ts";
import { Schema } from "../validation/schema.ts";
import type { SchemaFamily, ValidationState } from "../validation/validator.ts";

const BYTE_SIZE = createBuiltInType("ByteSize", "pydantic.types", INT);
const UNIT_PREFIXES = [..."KMGTPE"];
const SIZE_PATTERN = /^\p{White_Space}*(\p{Nd}+(?:\.\p{Nd}+)?|\.\p{Nd}+)\p{White_Space}*([\p{L}\p{N}_]+)?/u;
const UNIT_PATTERN = /^(?:([kmgtpe])|(?:([kmgtpe])(i?))?(b|bit))$/;

class ByteSize extends Instance {
  constructor(override readonly primitive: number | bigint) {
    super(BYTE_SIZE);
  }

  override copy(): Value {
    return this;
  }
}

function getBytesPerUnit(unit: string): number | undefined {
  const [match, standalonePrefix, prefix = standalonePrefix, isBinary, base] =
    UNIT_PATTERN.exec(unit.toLowerCase()) ?? [];
  if (match === undefined) return undefined;
  const exponent = prefix === undefined ? 0 : UNIT_PREFIXES.indexOf(prefix.toUpperCase()) + 1;
  return Number((isBinary ? 1024n : 1000n) ** BigInt(exponent)) / (base === "bit" ? 8 : 1);
}

function formatHumanReadable(self: ByteSize, isDecimal: Value = false, separator: Value = ""): string {
  const [unitBase, suffix] = isTrue(isDecimal) ? [1000, "B"] : [1024, "iB"];
  let [amount, exponent] = [Number(self.primitive), 0];
  if (typeof separator !== "string" || !Number.isFinite(amount)) throw new Unsupported("this use of human_readable()");
  for (; amount >= unitBase && exponent < UNIT_PREFIXES.length; exponent++) amount /= unitBase;
  if (exponent === 0) return `${amount}${separator}B`;
  return format(new PyFloat(amount), ".1f") + separator + UNIT_PREFIXES[exponent - 1] + suffix;
}

function convertToUnit(self: ByteSize, unit: Value): Value {
  const bytesPerUnit = typeof unit === "string" ? getBytesPerUnit(unit) : undefined;
  const amount = Number(self.primitive);
  if (bytesPerUnit === undefined || !Number.isFinite(amount) || BigInt(amount) !== BigInt(self.primitive))
    throw new Unsupported("this use of ByteSize.to()");
  return new PyFloat(amount / bytesPerUnit);
}

defineMembers(BYTE_SIZE, {
  methods: { "human_readable(decimal?, separator?)": formatHumanReadable, "to(unit)": convertToUnit },
  unsupported: "byte_sizes byte_string_pattern byte_string_re",
});
BYTE_SIZE.construct = () => {
  throw new Unsupported("calling ByteSize");
};

const toByteSize = (amount: Value): ByteSize => new ByteSize(call(INT, [amount]) as number | bigint);

function parseByteSize(
  text: string,
  [, amount, unit = "b"]: RegExpExecArray,
  state: ValidationState,
): Value | undefined {
  try {
    return toByteSize(text);
  } catch (error) {
    if (!isException(error, VALUE_ERROR)) throw error;
  }
  const bytesPerUnit = getBytesPerUnit(unit);
  if (bytesPerUnit === undefined)
    return state.addCustomIssue("byte_size_unit", `could not interpret byte unit: ${unit}`, text);
  return toByteSize(new PyFloat(Number(toAsciiNumerals(amount)) * bytesPerUnit));
}

export const BYTE_SIZE_TYPE_GROUP: TypeGroup = {
  resolve(origin, _args, scope) {
    if (origin !== BYTE_SIZE) return undefined;
    const build: SchemaFamily["build"] = (_constraints, _isStrict, config) => {
      const [stringValidator, intValidator] = [
        scope.resolveSchema(STR).build(config),
        scope.resolveSchema(INT).withConstraint("ge", 0).build(config),
      ];
      return {
        name: "function-after[_validate(), union[constrained-str,constrained-int]]",
        validate(input, state) {
          const issueStart = state.issues.length;
          const text = typeof input === "string" ? stringValidator.validate(input, state) : undefined;
          if (typeof text === "string") {
            consumeStepsForSize(text.length);
            // The two regex engines that Pydantic applies to the text disagree on whether some control characters are
            // whitespace.
            if (/(?![\t-\r])\p{Cc}/u.test(text) && /\p{Nd}/u.test(text))
              throw new Unsupported("a ByteSize with control characters");
            const match = SIZE_PATTERN.exec(text);
            if (match !== null) {
              const byteSize = parseByteSize(text, match, state);
              if (byteSize === undefined) state.issues[issueStart].input = input;
              return byteSize;
            }
          }
          const byteCount = intValidator.validate(input, state);
          state.issues.length = issueStart;
          if (byteCount !== undefined) return toByteSize(byteCount);
          return state.addCustomIssue("byte_size", "could not parse value and unit from byte string", input);
        },
      };
    };
    return new Schema({ kind: "function-after", constraints: [], build });
  },
  constants: { ByteSize: BYTE_SIZE },
};
