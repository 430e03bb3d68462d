// printf-style formatting.

import { convertFloatToInt, requireReal, tryUnwrapInt } from "../arguments.ts";
import { PyDict, PyTuple } from "../collections.ts";
import { createTypeError, createValueError, Unsupported } from "../exceptions.ts";
import { getItem } from "../items.ts";
import { consumeSteps, consumeStepsForSize } from "../limits.ts";
import { countCodePoints, PyBytes, PyFloat, truncateCodePoints } from "../scalars.ts";
import { getTypeName, unwrapPrimitive } from "../types.ts";
import { type Int, PyObject, type Value } from "../values.ts";
import { applyConversion, formatFloat, formatIntDigits, toCharacter } from "./format.ts";
import { type FormatSpec, formatNumberParts, padText } from "./spec.ts";

const CONVERSION_PATTERN = /%(?:\(([^()]*)\))?([-+ #0]*)(\*|\d*)(?:\.(\*|\d*))?[hlL]?(.?)/gsu;

function toIntArgument(value: Value, kind: string): Int {
  const int = tryUnwrapInt(value);
  if (int !== undefined) return int;
  if ("oxX".includes(kind)) throw createTypeError(`%${kind} format: an integer is required, not ${getTypeName(value)}`);
  const unwrapped = unwrapPrimitive(value);
  if (unwrapped instanceof PyFloat) return convertFloatToInt(unwrapped.value);
  const converted = value instanceof PyObject ? value.convertToNumber?.("int") : undefined;
  if (converted === undefined)
    throw createTypeError(`%${kind} format: a real number is required, not ${getTypeName(value)}`);
  return converted as Int;
}

function toCharacterArgument(value: Value): string {
  const unwrapped = unwrapPrimitive(value);
  const code = tryUnwrapInt(value);
  if (typeof unwrapped === "string" && countCodePoints(unwrapped) === 1) return unwrapped;
  if (code === undefined) throw createTypeError("%c requires int or char");
  return toCharacter(code);
}

/** Returns undefined for an unknown conversion type. */
function formatArgument(value: Value, spec: FormatSpec): string | undefined {
  const { kind, precision } = spec;
  if ("eEfFgG".includes(kind)) return formatFloat(requireReal(value), spec);
  if ("diuoxX".includes(kind)) {
    const int = toIntArgument(value, kind);
    const prefix = spec.isAlternate && "oxX".includes(kind) ? `0${kind}` : "";
    return formatNumberParts(spec, int < 0, formatIntDigits(int, kind).padStart(precision ?? 0, "0"), "", prefix);
  }
  if (!"srac".includes(kind)) return undefined;
  const text = kind === "c" ? toCharacterArgument(value) : truncateCodePoints(applyConversion(value, kind), precision);
  return padText(text, spec.width, " ", spec.align);
}

function createFormatSpec(flags: string, width: number, precision: number | null, kind: string): FormatSpec {
  consumeStepsForSize(Math.abs(width) + (precision ?? 0));
  const isLeftAligned = flags.includes("-") || width < 0;
  const isZeroPadded = flags.includes("0") && !isLeftAligned;
  return {
    fill: isZeroPadded ? "0" : " ",
    align: isLeftAligned ? "<" : "",
    sign: flags.includes("+") ? "+" : flags.includes(" ") ? " " : "",
    coercesZero: false,
    isAlternate: flags.includes("#"),
    isZeroPadded,
    width: Math.abs(width),
    grouping: "",
    precision,
    kind,
  };
}

/** The `%` operator treats any subscriptable value as a mapping, except tuples and strings. */
function isMapping(value: Value): boolean {
  if (Array.isArray(value) || value instanceof PyDict || value instanceof PyBytes) return true;
  return (
    value instanceof PyObject &&
    !(value instanceof PyTuple) &&
    (value.type.lookUpAttribute("__getitem__") !== undefined || value.type.name === "mappingproxy")
  );
}

/** Implements `template % values`. */
export function formatPercentTemplate(template: string, values: Value): string {
  let args = values instanceof PyTuple ? values.items : [values];
  let argumentIndex = 0;
  const takeArgument = (): Value => {
    if (argumentIndex >= args.length) throw createTypeError("not enough arguments for format string");
    return args[argumentIndex++];
  };
  const resolveWidthOrPrecision = (text: string): number => {
    const int = text === "*" ? tryUnwrapInt(takeArgument()) : Number(text);
    if (int === undefined) throw createTypeError("* wants int");
    return Number(int);
  };
  consumeStepsForSize(template.length);
  let result = "";
  let end = 0;
  for (const match of template.matchAll(CONVERSION_PATTERN)) {
    consumeSteps();
    const [specifier, key, flags, width, precision, kind] = match;
    result += template.slice(end, match.index);
    end = match.index + specifier.length;
    if (specifier === "%%") {
      result += "%";
      continue;
    }
    if (specifier === "%(") throw new Unsupported("unbalanced or nested parentheses in a % format");
    if (key !== undefined) {
      if (!isMapping(values)) throw createTypeError("format requires a mapping");
      [args, argumentIndex] = [[getItem(values, key)], 0];
    }
    const spec = createFormatSpec(
      flags,
      resolveWidthOrPrecision(width),
      precision === undefined ? null : Math.max(0, resolveWidthOrPrecision(precision)),
      kind,
    );
    if (kind === "") throw createValueError("incomplete format");
    const text = formatArgument(takeArgument(), spec);
    if (text === undefined) {
      const code = kind.codePointAt(0) as number;
      const displayedCharacter = code >= 31 && code <= 126 ? kind : "?";
      const index = countCodePoints(template.slice(0, end)) - 1;
      throw createValueError(
        `unsupported format character '${displayedCharacter}' (0x${code.toString(16)}) at index ${index}`,
      );
    }
    consumeStepsForSize(text.length);
    result += text;
  }
  if (argumentIndex < args.length && !isMapping(values))
    throw createTypeError("not all arguments converted during string formatting");
  consumeStepsForSize(result.length);
  return result + template.slice(end);
}
