// str and bytes.

import { requireIndex } from "../../python/runtime/arguments.ts";
import { getAttribute } from "../../python/runtime/attributes.ts";
import { isTrue, tryUnwrapNumber } from "../../python/runtime/comparison.ts";
import { Unsupported } from "../../python/runtime/exceptions.ts";
import { isEnumMember } from "../../python/runtime/instances.ts";
import { str } from "../../python/runtime/repr.ts";
import { countCodePoints, PyBytes } from "../../python/runtime/scalars.ts";
import { BYTES, getType, STR, unwrapPrimitive } from "../../python/runtime/types.ts";
import type { Value } from "../../python/runtime/values.ts";
import { getPluralSuffix, STRING_UNICODE_FAILURE, type ValidationFailure } from "../validation/failures.ts";
import { annotateWithMarker, defineConstraintFunction, type TypeGroup } from "../validation/markers.ts";
import { Exactness, type SchemaFamily, type ValidationState, type Validator } from "../validation/validator.ts";
import { compilePattern } from "./pattern.ts";

const STRING_TYPE_FAILURE: ValidationFailure = ["string_type", "Input should be a valid string"];
const WHITESPACE_PATTERN = /\p{White_Space}/u;
const utf8Decoder = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true });

/** Rust's `trim`, whose definition of whitespace differs from both Python's and JavaScript's. */
export function trimWhitespace(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && WHITESPACE_PATTERN.test(text[start])) start++;
  while (end > start && WHITESPACE_PATTERN.test(text[end - 1])) end--;
  return text.slice(start, end);
}

/** Returns `input` as a str, or the validation failure. */
export function coerceString(
  input: Value,
  isStrict: boolean,
  state: ValidationState,
  coercesNumbers: boolean = false,
): string | ValidationFailure {
  if (typeof input === "string") return input;
  const primitive = unwrapPrimitive(input);
  state.floorExactness(typeof primitive === "string" ? Exactness.strict : Exactness.lax);
  if (typeof primitive === "string") return primitive;
  if (isStrict) return STRING_TYPE_FAILURE;
  if (input instanceof PyBytes) {
    try {
      return utf8Decoder.decode(Buffer.from(input.text, "latin1"));
    } catch {
      return STRING_UNICODE_FAILURE;
    }
  }
  const isNumber =
    typeof input !== "boolean" && (tryUnwrapNumber(input) !== undefined || getType(input).name === "Decimal");
  if (coercesNumbers && isNumber) return str(input);
  return isEnumMember(input) ? str(getAttribute(input, "value")) : STRING_TYPE_FAILURE;
}

function toLengthLimit(limit: Value): number | null {
  return limit === null ? null : requireIndex(limit);
}

const stringFamily: SchemaFamily = {
  kind: "str",
  constraints: [
    "strict",
    "min_length",
    "max_length",
    "pattern",
    "strip_whitespace",
    "to_lower",
    "to_upper",
    "coerce_numbers_to_str",
  ],
  build(constraints, isStrict, config): Validator {
    const getSetting = (name: string): Value => constraints.get(name) ?? config.get(`str_${name}`) ?? null;
    const minLength = toLengthLimit(getSetting("min_length"));
    const maxLength = toLengthLimit(getSetting("max_length"));
    const [shouldStrip, shouldLowercase, shouldUppercase] = ["strip_whitespace", "to_lower", "to_upper"].map((name) =>
      isTrue(getSetting(name)),
    );
    const coercesNumbers = isTrue(
      constraints.get("coerce_numbers_to_str") ?? config.get("coerce_numbers_to_str") ?? false,
    );
    const engine = config.get("regex_engine") === "python-re" ? "python-re" : "rust-regex";
    const pattern = constraints.has("pattern") ? compilePattern(getSetting("pattern"), engine) : null;
    const isConstrained =
      minLength !== null || maxLength !== null || shouldStrip || shouldLowercase || shouldUppercase || pattern !== null;

    function applyConstraints(rawText: string): string | ValidationFailure {
      if (!rawText.isWellFormed()) return STRING_UNICODE_FAILURE;
      const text = shouldStrip ? trimWhitespace(rawText) : rawText;
      const length = minLength === null && maxLength === null ? 0 : countCodePoints(text);
      if (minLength !== null && length < minLength)
        return ["string_too_short", `String should have at least ${minLength} character${getPluralSuffix(minLength)}`];
      if (maxLength !== null && length > maxLength)
        return ["string_too_long", `String should have at most ${maxLength} character${getPluralSuffix(maxLength)}`];
      if (pattern !== null && !pattern.test(text))
        return ["string_pattern_mismatch", `String should match pattern '${pattern.text}'`];
      return shouldLowercase ? text.toLowerCase() : shouldUppercase ? text.toUpperCase() : text;
    }

    return {
      name: isConstrained ? "constrained-str" : "str",
      validate(input, state) {
        let value = coerceString(input, state.strict ?? isStrict, state, coercesNumbers);
        if (isConstrained && typeof value === "string") value = applyConstraints(value);
        return typeof value === "string" ? value : state.addIssue(value[0], value[1], input);
      },
    };
  },
};

const bytesFamily: SchemaFamily = {
  kind: "bytes",
  constraints: ["strict", "min_length", "max_length"],
  build(constraints, isStrict, config): Validator {
    if ((config.get("val_json_bytes") ?? "utf8") !== "utf8") throw new Unsupported("the setting val_json_bytes");
    const [minLength, maxLength] = ["min_length", "max_length"].map((name) =>
      toLengthLimit(constraints.get(name) ?? null),
    );
    return {
      name: minLength === null && maxLength === null ? "bytes" : "constrained-bytes",
      rejectsJson: isStrict,
      validate(input, state) {
        const text = (state.strict ?? isStrict) ? null : unwrapPrimitive(input);
        if (typeof text === "string" && !text.isWellFormed()) return state.addIssue(...STRING_UNICODE_FAILURE, input);
        if (!(input instanceof PyBytes)) state.floorExactness(Exactness.lax);
        else if (input.type !== BYTES) throw new Unsupported("a bytearray in a field of bytes");
        const value = typeof text === "string" ? new PyBytes(Buffer.from(text).toString("latin1")) : input;
        if (!(value instanceof PyBytes)) return state.addIssue("bytes_type", "Input should be a valid bytes", input);
        const { length } = value.text;
        if (minLength !== null && length < minLength)
          return state.addIssue(
            "bytes_too_short",
            `Data should have at least ${minLength} byte${getPluralSuffix(minLength)}`,
            input,
          );
        if (maxLength !== null && length > maxLength)
          return state.addIssue(
            "bytes_too_long",
            `Data should have at most ${maxLength} byte${getPluralSuffix(maxLength)}`,
            input,
          );
        return value;
      },
    };
  },
};

const STRING_KEYWORDS = "min_length max_length strict strip_whitespace to_upper to_lower pattern";

export const STRING_TYPE_GROUP: TypeGroup = {
  families: [
    [STR, stringFamily],
    [BYTES, bytesFamily],
  ],
  constants: {
    StrictStr: annotateWithMarker(STR, "strict", true),
    StrictBytes: annotateWithMarker(BYTES, "strict", true),
  },
  functions: {
    ...defineConstraintFunction("constr", STRING_KEYWORDS, STR),
    ...defineConstraintFunction("StringConstraints", STRING_KEYWORDS),
    ...defineConstraintFunction("conbytes", "min_length max_length strict", BYTES),
  },
};
