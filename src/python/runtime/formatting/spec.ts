// The format-spec mini-language: parses a spec, and pads, aligns and groups text according to it.
import { createValueError } from "../exceptions.ts";
import { consumeStepsForSize } from "../limits.ts";
import { countCodePoints } from "../scalars.ts";

/** A string member is empty if the spec omits it. */
export interface FormatSpec {
  /** "0" if the zero flag is set, and a space by default. */
  fill: string;
  align: string;
  sign: string;
  /** The `z` flag, which drops the sign of a negative zero. */
  coercesZero: boolean;
  isAlternate: boolean;
  isZeroPadded: boolean;
  width: number;
  grouping: string;
  precision: number | null;
  /** The presentation type, such as "f". */
  kind: string;
}

const SPEC_PATTERN = /^(?:(.)?([<>=^]))?([-+ ])?(z)?(#)?(0)?(\d*)(,_|_,|[,_])?(?:\.(\d*))?(.*)$/su;

/** Raises CPython's ValueError, which names `typeName`, if `text` is invalid. */
export function parseSpec(text: string, typeName: string = "object"): FormatSpec {
  consumeStepsForSize(text.length);
  const [, fill, align = "", sign = "", zFlag, alternateFlag, zeroFlag, width, grouping = "", precision, kind] =
    SPEC_PATTERN.exec(text) as RegExpExecArray;
  if (grouping.length > 1) throw createValueError("Cannot specify both ',' and '_'.");
  if (precision === "") throw createValueError("Format specifier missing precision");
  if (countCodePoints(kind) > 1)
    throw createValueError(`Invalid format specifier '${text}' for object of type '${typeName}'`);
  if (grouping !== "" && !(grouping === "_" ? "deEfFgG%boxX" : "deEfFgG%").includes(kind))
    throw createValueError(`Cannot specify '${grouping}' with '${formatTypeCode(kind)}'.`);
  consumeStepsForSize(Number(width) + Number(precision ?? 0));
  return {
    fill: fill ?? (zeroFlag ? "0" : " "),
    align,
    sign,
    coercesZero: zFlag !== undefined,
    isAlternate: alternateFlag !== undefined,
    isZeroPadded: zeroFlag !== undefined && fill === undefined,
    width: Number(width),
    grouping,
    precision: precision === undefined ? null : Number(precision),
    kind,
  };
}

/** Formats a presentation type for an error message. */
export function formatTypeCode(kind: string): string {
  const code = kind.codePointAt(0) as number;
  return code > 32 && code < 128 ? kind : `\\x${code.toString(16)}`;
}

export function padText(text: string, width: number, fill: string, align: string): string {
  const paddingLength = width === 0 ? 0 : width - countCodePoints(text);
  if (paddingLength <= 0) return text;
  const leftPaddingLength = align === "<" ? 0 : align === "^" ? paddingLength >> 1 : paddingLength;
  return fill.repeat(leftPaddingLength) + text + fill.repeat(paddingLength - leftPaddingLength);
}

/** Pads `digits` to `width` with leading zeros, which are grouped like the other digits. */
function groupDigits(digits: string, separator: string, groupSize: number, width: number): string {
  const padded = digits.padStart(width - Math.floor((width - 1) / (groupSize + 1)), "0");
  let grouped = padded.slice(0, padded.length % groupSize || groupSize);
  for (let offset = grouped.length; offset < padded.length; offset += groupSize)
    grouped += separator + padded.slice(offset, offset + groupSize);
  return grouped;
}

/**
 * Formats a number with its sign, fill, alignment, zero padding and grouping. `digits` is the integer part, which is
 * empty for an infinity or NaN, `suffix` is the text after it, and `prefix` is a radix prefix such as "0x".
 */
export function formatNumberParts(
  spec: FormatSpec,
  isNegative: boolean,
  digits: string,
  suffix: string = "",
  prefix: string = "",
): string {
  const { fill, width, grouping } = spec;
  const align = spec.align || (spec.isZeroPadded ? "=" : ">");
  const signAndPrefix = (isNegative ? "-" : spec.sign === "-" ? "" : spec.sign) + prefix;
  let integerPart = digits;
  if (grouping !== "" && digits !== "") {
    const zeroWidth = align === "=" && fill === "0" ? width - signAndPrefix.length - suffix.length : 0;
    integerPart = groupDigits(digits, grouping, /[boxX]/.test(spec.kind) ? 4 : 3, zeroWidth);
  }
  if (align === "=") return signAndPrefix + padText(integerPart + suffix, width - signAndPrefix.length, fill, ">");
  return padText(signAndPrefix + integerPart + suffix, width, fill, align);
}
