// format(), for every type.

import { convertIntToFloat, tryUnwrapInt } from "../arguments.ts";
import { createPyError, createTypeError, createValueError, OVERFLOW_ERROR } from "../exceptions.ts";
import { isEnumMember } from "../instances.ts";
import { consumeStepsForSize } from "../limits.ts";
import { escapeCharacter, formatIntRepr, repr, str } from "../repr.ts";
import { PyFloat, truncateCodePoints } from "../scalars.ts";
import { getTypeName, unwrapPrimitive } from "../types.ts";
import { type Int, PyObject, type Value } from "../values.ts";
import { formatFloatMagnitude } from "./float-digits.ts";
import { type FormatSpec, formatNumberParts, formatTypeCode, padText, parseSpec } from "./spec.ts";

const RADIX_BY_TYPE_CODE: Record<string, number> = { b: 2, o: 8, x: 16, X: 16 };

export function ascii(value: Value): string {
  const text = repr(value);
  consumeStepsForSize(text.length);
  return text.replace(/\P{ASCII}/gu, escapeCharacter);
}

/** Applies the conversion `!s`, `!r` or `!a`. `conversion` is its letter. */
export function applyConversion(value: Value, conversion: string): string {
  return conversion === "s" ? str(value) : conversion === "r" ? repr(value) : ascii(value);
}

/** Formats the digits of an int, without its sign, for the presentation type `kind`. */
export function formatIntDigits(value: Int, kind: string): string {
  const magnitude = value < 0 ? -value : value;
  const digits = kind in RADIX_BY_TYPE_CODE ? magnitude.toString(RADIX_BY_TYPE_CODE[kind]) : formatIntRepr(magnitude);
  consumeStepsForSize(digits.length);
  return kind === "X" ? digits.toUpperCase() : digits;
}

export function toCharacter(codePoint: Int): string {
  if (codePoint < 0 || codePoint > 0x10ffff) throw createPyError(OVERFLOW_ERROR, "%c arg not in range(0x110000)");
  return String.fromCodePoint(Number(codePoint));
}

function createUnknownFormatCodeError({ kind }: FormatSpec, typeName: string): unknown {
  return createValueError(`Unknown format code '${formatTypeCode(kind)}' for object of type '${typeName}'`);
}

function formatString(text: string, spec: FormatSpec): string {
  if (spec.grouping !== "" && spec.kind === "") throw createValueError(`Cannot specify '${spec.grouping}' with 's'.`);
  if (spec.kind !== "" && spec.kind !== "s") throw createUnknownFormatCodeError(spec, "str");
  if (spec.sign !== "")
    throw createValueError(`${spec.sign === " " ? "Space" : "Sign"} not allowed in string format specifier`);
  if (spec.coercesZero) throw createValueError("Negative zero coercion (z) not allowed in string format specifier");
  if (spec.isAlternate) throw createValueError("Alternate form (#) not allowed in string format specifier");
  if (spec.align === "=") throw createValueError("'=' alignment not allowed in string format specifier");
  consumeStepsForSize(text.length);
  return padText(truncateCodePoints(text, spec.precision), spec.width, spec.fill, spec.align || "<");
}

export function formatFloat(value: number, spec: FormatSpec): string {
  const isPercent = spec.kind === "%";
  const kind = isPercent ? "f" : spec.kind === "n" ? "g" : spec.kind;
  const text = formatFloatMagnitude(Math.abs(isPercent ? value * 100 : value), kind, spec.precision, spec.isAlternate);
  const isNegative = (value < 0 || Object.is(value, -0)) && !(spec.coercesZero && Number(text) === 0);
  const [digits] = /^\d*/.exec(text) as RegExpExecArray;
  return formatNumberParts(spec, isNegative, digits, text.slice(digits.length) + (isPercent ? "%" : ""));
}

function formatInt(value: Int, spec: FormatSpec, typeName: string): string {
  const { kind } = spec;
  if (/[eEfFgG%]/.test(kind)) return formatFloat(convertIntToFloat(value), spec);
  if (!"bcdoxXn".includes(kind)) throw createUnknownFormatCodeError(spec, typeName);
  if (spec.precision !== null) throw createValueError("Precision not allowed in integer format specifier");
  if (spec.coercesZero) throw createValueError("Negative zero coercion (z) not allowed in integer format specifier");
  if (kind !== "c")
    return formatNumberParts(
      spec,
      value < 0,
      formatIntDigits(value, kind),
      "",
      spec.isAlternate && kind in RADIX_BY_TYPE_CODE ? `0${kind}` : "",
    );
  if (spec.sign !== "") throw createValueError("Sign not allowed with integer format specifier 'c'");
  if (spec.isAlternate) throw createValueError("Alternate form (#) not allowed with integer format specifier 'c'");
  if (value >= 2n ** 63n || value < -(2n ** 63n))
    throw createPyError(OVERFLOW_ERROR, "Python int too large to convert to C long");
  return formatNumberParts(spec, false, "", toCharacter(value));
}

/** `format(value, spec)`, which an f-string's replacement field also calls. */
export function format(value: Value, spec: string): string {
  const customResult = value instanceof PyObject ? value.format?.(spec) : undefined;
  if (customResult !== undefined) return customResult;
  if (spec === "") return str(value);
  const unwrapped = unwrapPrimitive(value);
  const typeName = getTypeName(value);
  if (isEnumMember(value) && unwrapped === value) return format(str(value), spec);
  if (typeof unwrapped === "string") return formatString(unwrapped, parseSpec(spec, typeName));
  const int = tryUnwrapInt(unwrapped);
  if (int !== undefined) return formatInt(int, parseSpec(spec, typeName), typeName);
  if (!(unwrapped instanceof PyFloat))
    throw createTypeError(`unsupported format string passed to ${typeName}.__format__`);
  const parsedSpec = parseSpec(spec, typeName);
  if (!"eEfFgGn%".includes(parsedSpec.kind)) throw createUnknownFormatCodeError(parsedSpec, typeName);
  return formatFloat(unwrapped.value, parsedSpec);
}
